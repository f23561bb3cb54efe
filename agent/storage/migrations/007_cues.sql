-- Other words by which a fact may be asked for. Null until a model has been asked for them.
ALTER TABLE memories ADD COLUMN cues TEXT;
