//! General signs that mail carries a secret. They name none, and are single words wherever that is enough.

use super::{Pattern, compile, compile_kinds};

pub static SIGN: Pattern =
    Pattern::new(|| compile_kinds(&[WARNINGS, ENTERING, DURATIONS, OPENING, ACCOUNTS, LAPSING, FIRST_PERSON]));

/// Warnings that something works once, is to be kept private, or may have been asked for by someone else.
pub const WARNINGS: &[&str] = &[
    r"\b(?:(?:used?|works?|only|valid) once|once only|(?:one|single|first)[-\x20](?:time|use)\b)|nur einmal|einmalig|[1１一][回度](?:限|のみ|だけ|しか)|一次(?:性|有效)|用一次",
    r"(?:not|n['’]t|never) (?:be )?(?:share|forward|disclose|give|tell|reveal|pass)|\b(?:to yourself|with anyone|anyone (?:with|who has)|(?:it|this) (?:secret|private|confidential))",
    r"niemand|nie(?:mals)? weiter|nicht weiter|an dritte|geheim|第三者|他人|他の[人方]|誰にも|(?:転送|共有)し?(?:ない|は)|(?:勿|不要)[转轉告泄洩分透将將向]|保密",
    r"(?:n['’]t|not) you\b|(?:you did|you have|\bdid)(?: not|n['’]t) (?:ask|request|try|start|sign|create|make|do|expect)|(?:it['’]s|is this|was this) (?:really )?(?:you|me)\b",
    r"(?:du|sie) (?:das |dies |es )?nicht (?:war|selbst|ange|veranl)|war(?:st|en) (?:du|sie) (?:das )?nicht|nicht von (?:dir|ihnen)|心当た?り|覚え[のが]ない|本人",
];

pub const ENTERING: &[&str] = &[
    r"\b(?:enter|type|input|paste|key in|prompted|digits)\b|ein(?:zu)?(?:geben|tragen|tippen)|eingabe|\bein[.:!]|\btippe\b|ziffer",
    r"入力|桁|[输輸键鍵填]入|填[写寫]|입력|\b(?:saisissez|ingresa|introduce|digite|inserisci)\b|введите",
];

pub const DURATIONS: &[&str] =
    &[r"\b(?:minut[a-z]*|mins?|hours?|hrs?|stunden?|heures?|horas?)\b|分(?:[間钟鐘で後]|以内)|時間|小[时時]|минут"];

pub const ACCOUNTS: &[&str] = &[
    r"\b(?:account|identi[tf]|access\b|authenti|authori[sz]|verif|credential|membership|cuenta|compte\b)|konto|zugang|zugriff|legitim|freigabe",
    r"アカウント|会員登録|[認検]証|[账帐帳][户号戶號]|身[份分]|[验驗][证證]|校验|授[权權]",
];

/// Beside a duration, these make it a lifetime.
const LAPSING: &[&str] = &[
    r"\b(?:expir|valid|valable|caduca|lapse|lasts?\b|good for|active\b|work(?:s|ing)\b|(?:times?|runs?) out|usable)|gültig|verf[aä]ll|läuft|\bgilt\b|\baktiv\b",
    r"[有無失]効|期限|[有失]效|[过過]期|\b(?:link|button|url)\b|リンク|[链鏈]接|連結|網址|网址",
];

/// Beside an account, these are about getting into it.
const OPENING: &[&str] = &[
    r"\b(?:access|verify) (?:to )?(?:your|my)\b|activat|recover|r[eé]cup[eé]r|restor|regain|unlock|claim|\bset(?:ting)? up|\bget (?:back )?in|\b(?:confirm|prove)\b",
    r"aktivier|\bfrei(?:zu|ge)?schalt|\bfrei\b|wiederher|wieder her|entsperr|ein(?:zu)?richt|bestätig",
    r"有効化|復[旧元]|解除|開始|激活|[启啟]用|恢[复復]|找回|解[锁鎖]|[开開]通",
];

/// A person says "I", where a service says "we".
const FIRST_PERSON: &[&str] = &[r"\b(?:(?-i:I)|ich)\b"];

/// What a link that expires or is private may also lead to.
pub static OTHER_DESTINATION: Pattern = Pattern::new(|| {
    compile(&[
        r"\b(?:download|files?|documents?|photos?|recording|survey|invoice|statement|bill|pay|payment|offers?|deals?|trial|cart|points|shop|subscription|read|watch|join|track)\b",
        r"herunterlad|datei|dokument|umfrage|rechnung|angebot|teilnehm|fahrkarte|ダウンロード|ファイル|アンケート|請求|明細|支払|セール|ポイント|チケット|配[送達]",
        r"下[载載]|文件|[问問]卷|[发發门門车車]票|[账帳][单單]|[积積]分|活[动動]|物流",
    ])
});

/// The end of the text before a value, where a word of `OTHER_LABEL` does not say what the value is.
pub static EMPTY_LABEL: Pattern = Pattern::new(|| {
    let labels = [
        r"\b(?:your|this|the|following|die|diese|ihre|deine|folgende) (?:number|nummer)|の番号|(?:以下|下列|此)(?:号码|號碼)",
        r"\b(?:in|into|on|to|for|access|verify|confirm) (?:your|the|this) (?:browser|device|phone|account|e-?mail|login)(?::| with| is)",
    ];
    compile(&[&format!(r"(?:{})(?: (?:is|lautet|ist)|は|为|是)?[\s:*【「]*$", labels.join("|"))])
});
