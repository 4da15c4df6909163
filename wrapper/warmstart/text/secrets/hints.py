"""Rules most short texts out without a pattern. Compiling the patterns takes twice as long as starting Python."""

OTHER_PASSWORDS = "passwort|kennwort|contraseña|senha|mot de passe|wachtwoord|пароль|パスワード|비밀번호|密码|密碼|口令"
OTHER_KEYS = "密钥|密鑰|秘钥|金鑰|令牌|токен|トークン"
NAME_HINTS = f"pass|pw|psk|secret|token|key|cred|auth|sess|sid|sig|salt|pin|{OTHER_PASSWORDS}|{OTHER_KEYS}"
_SEPARATORS = " =:：＝(>|是为為"
# Addresses, flags, pipes and quotations.
_SYNTAX = ("://", "@", " -", "|", '"', "%", " '", "('", ":5432:")
_LONGEST_WORD = 15


def may_hold_secret(text: str) -> bool:
    """True wherever `clean` could change the text, and in some other cases."""
    lowered = text.lower()
    runs = "".join(c if c.isascii() and c.isalnum() else " " for c in text).split()
    is_odd = (len(run) > _LONGEST_WORD or not (len(run) < 4 or run.isalpha() or run.isdigit()) for run in runs)
    is_named = any(mark in text for mark in _SEPARATORS) and any(hint in lowered for hint in NAME_HINTS.split("|"))
    return is_named or any(is_odd) or any(mark in text for mark in _SYNTAX) or not text.isprintable()
