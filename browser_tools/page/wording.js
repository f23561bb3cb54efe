// What the words on a control say about it. Patterns are tried on folded text: lower case, no accents.

import { fold } from "./text.js";

/** @param {string} list */
const anyOf = (list) =>
  list
    .trim()
    .split(/\s*,\s*/)
    .join("|");

/**
 * A name that starts with one of the verbs, or has one of the words of languages that put the verb last.
 * @param {string} verbs @param {string} anywhere @returns {(name: string) => boolean}
 */
const says = (verbs, anywhere) => {
  const pattern = new RegExp(
    `^\\W*((yes|ok|permanently|confirm|i)\\W+|[\\w ]{1,20} (and|&) )?(${anyOf(verbs)})(?![\\p{L}-])|${anyOf(anywhere)}`,
    "u",
  );
  return (name) => name.length < 70 && pattern.test(fold(name));
};

/** @param {string} words @returns {(text: string) => boolean} */
const mentions = (words, anywhere = "$^") => {
  const pattern = new RegExp(`(?<!\\p{L})(${anyOf(words)})(?!\\p{L})|${anyOf(anywhere)}`, "u");
  return (text) => pattern.test(fold(text));
};

export const destroys = says(
  `delete, remove, erase, destroy, trash, move to (the )?(trash|bin), purge, empty (the )?(trash|bin|folder), unsubscribe,
   revoke, deactivate, terminate, close (my |the |your )?account, supprimer, eliminar, borrar, excluir, elimina, verwijder(en)?, usun,
   cancel (my |the |this |your )?(order|booking|subscription|reservation|account|membership|plan|trip|flight|ticket|appointment|payment)`,
  "loschen\\b, kundigen\\b, удалить, 삭제, 削除, 删除, 刪除",
);
/** With `destroys`, these name something that is kept, even where a search or filter is its subject. */
export const losesSomething = mentions(
  "delete, destroy, erase, purge, unsubscribe, cancel, saved, alerts?, gespeicherten?, enregistree?s?, guardad[oa]s?",
);
export const pays = says(
  `pay, buy, purchase, donate, transfer, withdraw, wire, place (my |the |your |an? )?(order|bid), (order|book|reserve|subscribe|upgrade) now,
   (complete|confirm|finish) (my |the |your )?(order|purchase|payment|booking|transfer|reservation), make (a )?payment,
   payer, acheter, commander, pagar, comprar, paga, acquista, betalen`,
  "bezahlen\\b, kaufen\\b, bestellen\\b, uberweisen\\b, оплатить, купить, 결제, 구매하기, 주문하기, 송금, 購入する, 支払, 注文を確定, 支付, 付款, 立即购买",
);
export const sends = says(
  `send, resend, submit, publish, post(?! ?code| office), confirm$, approve, envoyer, soumettre, publier, enviar, publicar, invia, verzenden, versturen, wyslij`,
  "senden\\b, abschicken\\b, einreichen\\b, отправить, 보내기, 전송, 제출, 送信, 投稿する, 发送, 提交, 發送",
);
/** These send something only where there are fields to send. */
export const saves = says(
  `save, create, register, sign up, confirm, finish, complete, update, file, request, subscribe, book, order, reserve, claim, invite,
   apply now, enregistrer, valider, confirmer, guardar, confirmar, salvar, salva, conferma, opslaan`,
  "speichern\\b, bestatigen\\b, сохранить, 저장, 등록, 신청, 保存, 登録, 申請, 申请, 注册",
);
/** These may do something or only open the place where it is done, so the request that follows decides. */
export const mayAct = says(
  `yes, accept, agree, decline, reject, cancel \\w+, confirm, finish, complete, book, reserve, order(?! (history|details|status|by)), claim, redeem,
   renew, refund, return (this |the |my )?(item|order), upgrade, downgrade, subscribe, register, enroll?, join, leave, rsvp, vote, sign(?! ?(in|on)),
   archive, activate, enable, disable, block, invite, check in, reschedule, mark as, ja, oui, si, accepter, aceptar`,
  "annehmen\\b, buchen\\b, stornieren\\b, 예약하기, 予約する",
);
export const consents = says("ok, okay, continue, proceed, sure, go ahead, do it", "^확인$, ^はい$, ^确定$");
export const signsIn = mentions(
  `log ?in, log ?on, sign ?in, sign ?on, authenticate, continue with (google|apple|facebook|microsoft|github|sso), anmelden, einloggen, connexion, se connecter,
   iniciar sesion, acceder, entrar, accedi, inloggen, войти`,
  "로그인, ログイン, サインイン, 登录, 登入",
);
export const signsOut = mentions(
  "log ?out, log ?off, sign ?out, sign ?off, abmelden, deconnexion, se deconnecter, cerrar sesion, sair, esci, uitloggen, выйти",
  "로그아웃, ログアウト, 退出, 登出",
);
export const signsUp = mentions(
  "sign ?up, register, create, join, change, reset, set, update, save, registrieren, inscrire, registrarse",
  "가입, 변경, 登録, 変更, 注册",
);
export const searches = mentions(
  `search, searchbox, searchform, quicksearch, find, filters?, look ?up, query, sort, per page, suchen?, filtern, rechercher?, filtrer, buscar, filtrar,
   pesquisar, cerca, zoeken, szukaj, поиск, найти`,
  "검색, 조회, 検索, 絞り込, 搜索, 查询, 筛选, 搜尋",
);
export const onlyShows = mentions(
  "show, view, display, preview, refresh, track, check (status|availability|prices?), calculate, page, language",
);

/**
 * Unlike `onlyShows`, sure enough to let a POST go.
 * @param {string} name
 */
export const looksUp = (name) =>
  !/ (and|&|then|to|on|as) |interest|support|confirm|public/i.test(name) &&
  /^\W*((show|view|display|retrieve|calculate)\b|(track|check)( (my|your|the|a))? (parcel|package|shipment|delivery|(\w+ )?status|availability|prices?|balance)\b|track( my)?( order)?\W*$)/i.test(
    name,
  );

/** @param {string} name */
export const turnsPage = (name) =>
  /^\W*((next|prev\w*|first|last) page|(go to )?page \d+|(load|show|view) (more|older)( \w+)?)\W*$/i.test(name);
export const asksForCode = mentions("code, otp, totp, 2fa, one time, verification, pin, captcha", "인증, 認証, 验证码");
export const asksWho = mentions("user, user ?name, login, account, e ?mail, identifier, phone, id");
export const goesOn = mentions(
  "next, continue, verify, weiter, suivant, continuer, siguiente, continuar",
  "다음, 次へ, 下一步",
);
export const aboutCookies = mentions("cookies?, gdpr, tracking technologies", "쿠키, クッキー");
export const answersBanner = mentions(
  `accept, agree, allow, reject, decline, deny, refuse, ok, okay, got it, understand, close, dismiss, necessary, essential, continue,
   choices, preferences, settings, selection, akzeptieren, ablehnen, zustimmen, accepter, refuser, aceptar, rechazar, accetta`,
  "동의, 허용, 同意, 接受",
);
export const fetchesFile = says(
  "download|export|print|(get|save as|view|open) (the )?(pdf|csv)",
  "herunterladen\\b, 다운로드, ダウンロード, 下载",
);
