import pytest

from gofer.agent.llm.configured import route
from gofer.agent.settings import load_settings, save_settings
from gofer.errors import GoferError

CONFIG = 'model = "openai:größe"\nquiet_s = 2\nallow_hosts = "nas.local, 10.0.0.5:8080"\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_the_config_is_read_as_editors_save_it(tmp_path, encoding, newline):
    (tmp_path / "config.toml").write_text(CONFIG, encoding=encoding, newline=newline)
    settings = load_settings(tmp_path)
    assert (settings.model, settings.allow_hosts) == ("openai:größe", ["nas.local", "10.0.0.5:8080"])


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_config_in_another_encoding_is_refused_and_kept(tmp_path, encoding):
    (tmp_path / "config.toml").write_text(CONFIG, encoding=encoding)
    with pytest.raises(GoferError, match="is not UTF-8; save it as UTF-8"):
        save_settings(tmp_path, {"model": "google:g"})
    assert (tmp_path / "config.toml").read_text(encoding=encoding) == CONFIG


def test_an_empty_value_is_unset(tmp_path):
    (tmp_path / "config.toml").write_text('quiet_s = 2\nmodel_sees = ""\ntoken = ""', encoding="utf-8")
    settings = load_settings(tmp_path)
    assert (settings.quiet_s, settings.model_sees, settings.token) == (2, None, None)


def test_the_variable_wins_and_is_never_saved(tmp_path, monkeypatch):
    (tmp_path / "config.toml").write_text("GOFER_QUIET_S = 2\nmax-rounds = 7")
    monkeypatch.setenv("GOFER_QUIET_S", "9")
    assert (save_settings(tmp_path, {"model": "google:g"}).quiet_s, load_settings(tmp_path).max_rounds) == (9, 7)
    monkeypatch.delenv("GOFER_QUIET_S")
    assert load_settings(tmp_path).quiet_s == 2


@pytest.mark.parametrize(
    ("config", "told"),
    [
        ("quiet_s = 'soon'", "quiet_s in .* is wrong"),
        ("modle = 'x'", "modle .* is no setting"),
        ("model = x", "line 1, column 9"),
        ("quiet_s = 2\nmodel_key = “hunter2”", "line 2, column 13"),
        ('model_key = "hunter2”', "Unterminated string"),
        ('model_key\xa0= "hunter2"', "line 1, column 10"),
        ('browser = "C:\\Program Files\\chrome.exe"', "Unescaped.*line 1"),
        ("```toml\nquiet_s = 2\n```", "not valid TOML.*line 1"),
        ('[gofer]\nmodel_key = "hunter2"', "gofer in .* is no setting"),
    ],
)
def test_a_wrong_config_names_the_place(tmp_path, config, told):
    (tmp_path / "config.toml").write_bytes(config.encode(errors="surrogateescape"))
    with pytest.raises(GoferError, match=told) as refusal:
        load_settings(tmp_path)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("model", "url", "routed"),
    [
        ("anthropic:a", None, ("anthropic", "a", None)),
        ("gemini:g", None, ("google", "g", None)),
        ("openrouter:v/m:free", "http://h/v1", ("openrouter", "v/m:free", None)),
        ("qwen3:8b", "http://h/v1/", ("openai-chat", "qwen3:8b", "http://h/v1")),
        ("openai:m", "http://h/v1/chat/completions", ("openai-chat", "m", "http://h/v1")),
    ],
)
def test_a_model_name_picks_its_wire(model, url, routed):
    assert route(model, url) == routed


def test_a_bare_name_needs_a_url():
    with pytest.raises(GoferError, match="GOFER_MODEL_URL"):
        route("llama3", None)
