"""Rules most short texts out without a pattern. Compiling the patterns takes twice as long as starting Python."""

OTHER_PASSWORDS = (
    "passwort|kennwort|contraseña|contrasena|senha|mot de passe|mdp|wachtwoord|lösenord|adgangskode|passord|salasana"
    "|hasło|haslo|heslo|jelszó|lozinka|parola|şifre|mật khẩu|kata sandi|пароль|парола|κωδικός|סיסמה|كلمة المرور"
    "|كلمة السر|رمز عبور|पासवर्ड|รหัสผ่าน|パスワード|暗証番号|비밀번호|비번|암호|密码|密碼|口令"
)
OTHER_KEYS = "密钥|密鑰|秘钥|金鑰|令牌|токен|トークン"
NAME_HINTS = f"pass|pw|psk|secret|token|key|cred|auth|sess|sid|sig|salt|pin|{OTHER_PASSWORDS}|{OTHER_KEYS}"


class Hints:
    """Words of which a text must hold one to be worth a search. Looking for them is much faster than a pattern."""

    def __init__(self, words: str) -> None:
        self._ascii_words = [word for word in words.split("|") if word.isascii()]
        # Each other word is filed under one of its letters. Looking for a single letter is faster still.
        self._words_by_letter: dict[str, list[str]] = {}
        for word in words.split("|"):
            if not word.isascii():
                self._words_by_letter.setdefault(max(word), []).append(word)

    def are_in(self, lowered: str) -> bool:
        for word in self._ascii_words:
            if word in lowered:
                return True
        if lowered.isascii():
            return False
        for letter, words in self._words_by_letter.items():
            if letter in lowered and any(word in lowered for word in words):
                return True
        return False


class Run:
    """Tells whether a text has `length` characters in a row that are ASCII letters, digits or among `signs`."""

    def __init__(self, length: int, signs: bytes = b"") -> None:
        # Each byte that can be in a run becomes a 1 and any other a 0, so that a run is a plain substring.
        self._table = bytes(bytes([code]).isalnum() or code in signs for code in range(256))
        self._ones = bytes([1]) * length

    def is_in(self, text: str) -> bool:
        return self._ones in text.encode(errors="replace").translate(self._table)
