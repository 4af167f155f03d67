"""The words that the rules know. To add a language, add a line to each list that it has words for.

Words are in lower case. `_` stands for a space, which may also be written as a hyphen, an underscore or nothing.
"""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PASSWORD = _words("""
    pass_word passwd pass_phrase psw pswd storepass keypass requirepass identified_by seed_phrase recovery_phrase
    密码 密碼 口令 パスワード パスフレーズ 合言葉 비밀번호 비밀_번호 패스워드 비번 암호
    passwort kennwort wachtwoord lösenord lösenordet passord passordet adgangskode adgangskoden salasana
    mot_de_passe mdp contraseña contrasena senha palavra_passe parola_d'ordine parola parolă parolası parolam
    şifre şifresi şifrem şifremiz şifreyi şifresini sifre sifresi hasło hasła hasłem haslo heslo heslem jelszó jelszava
    пароль пароля паролем парола lozinka κωδικός mật_khẩu kata_sandi รหัสผ่าน पासवर्ड סיסמה
    كلمة_المرور كلمة_السر رمز_عبور
""")
# These mean a password only some of the time.
MAYBE_PASSWORD = _words("pass pwd pw psk clave")
PIN = _words("pin pin_code pass_code 暗証番号 geheimzahl пин пин_код")
SECRET = _words("""
    secret secret_key_base recovery_code recovery_codes backup_code backup_codes activation_code
    密钥 秘钥 密鑰 金鑰 私钥 私鑰 授权码 授權碼 激活码 シークレット 秘密鍵 시크릿 비밀키 인증키
    geheimnis secreto segredo segreto секрет
""")
TOKEN = _words("token 令牌 權杖 トークン 토큰 jeton токен токена")
# These name so many other things that only a plainly random value counts.
KEY = _words("""
    key keys credential credentials auth authorization bearer pat salt sig signature sk
    session_id sessid connect.sid
    凭证 憑證 凭据 キー 鍵 키 schlüssel sleutel nyckel nøkkel clé clef llave chave chiave ключ ключа ключом
    anahtar anahtarı klucz klíč kulcs khóa kunci
""")
# These hold a label, and mean something else.
NOT_LABELS = _words("密码学 密碼學 암호화 패키지 쿠키 公開鍵 공개키 公開金鑰 公开密钥")

# Before "key" or "token", these say that it is a credential.
SECRET_KINDS = _words("""
    api secret private access account auth app master admin signing encryption license licence shared preshared
    subscription client consumer bot bearer refresh
""")
# Before "pass", these say that it is a password.
ACCOUNTS = _words("""
    db database sql mysql pg postgres mongo redis rabbitmq mq amqp mqtt smtp imap mail email ftp sftp ssh ldap proxy vpn
    wifi admin root user login auth default become sudo bind store key keystore cert api app test
""")
# After a label in a name, as in TOKEN_PROD, these leave its meaning as it is.
VARIANTS = _words("prod production live dev staging test local value old new current b64 base64 data plain str")

USER = _words("""
    user username login account email 账号 帐号 账户 帳號 用户名 用户 アカウント ユーザー 계정 아이디
    benutzer utilisateur identifiant usuario usuário utente gebruiker kullanıcı логин
""")
# What stands between a label and its value in a sentence.
IS = _words("""
    is was are be now still currently to as 's
    ist lautet war jetzt auf naar est en es era a é para è este är er on je to jest là adalah это теперь на هي هو היא
    είναι
""")
# After "password" or "key", these keep it the subject. Any other word takes its place, as in "password timeout".
CONNECTORS = _words("""
    for of on in at from with that which we i you they used has had have will should must here there also then
    remains stays generated shared value
    del della dell di per de do da du pour von für van voor для от
""")
# Chinese puts nothing between a subject and its value but adverbs and verbs, which are made of these.
CONNECTING_CHARACTERS = (
    "是为為成了已经經现現在都全部统統一律改换換设設置定重更新同样樣也就还還默认認被修变變暂暫时時目前均仍然如下的值"
)
# The same as IS, in scripts that leave no space before the value.
IS_UNSPACED = tuple(_words("是 为 為 成 成了 は を が 全部 는 은 를 을 คือ"))
# What may follow a value in those scripts without making it part of a phrase.
ENDINGS = tuple(_words("了 吧 啊 哦 です でした だ に で 입니다 이다 이에요 예요 로 으로 이고"))

# Near a random value, these say that it identifies something and is no secret.
PUBLIC = _words("""
    id ids uid uuid guid ulid sid kid cid oid arn identifier hash hashes hashed digest checksum sha md fingerprint
    thumbprint etag integrity commit revision public pub pubkey publishable site recipient nonce cursor verification
    trace transaction contract address branch folder directory repository repo container gpg pgp
    öffentliche öffentlicher öffentlichen publique pública publica pubblica publieke publiczny публичный открытый
    хеш хэш коммит prüfsumme empreinte huella
""")
PUBLIC_UNSPACED = tuple(_words("哈希 雜湊 指纹 指紋 摘要 提交 公钥 公鑰 公開 公开 ハッシュ 해시 공개"))
# Next to "key", these say that it looks something up.
LOOKUPS = _words("""
    cache primary foreign sort partition shard row range hash idempotency dedupe dedup lock object storage blob file
    lookup index unique composite map dict redis host apt project issue translation message
    primaire primaria primária primär кэша кеша первичный
""")
# Before "token", these say that it marks a place in a list.
CURSORS = _words("page pagination next continuation sync resume idempotency")
LOOKUPS_UNSPACED = tuple(_words("缓存 快取 对象 物件 幂等 分区 キャッシュ 主キー 캐시"))
# After a label in a name, as in TOKEN_URL, these say that the value is about the credential.
ABOUT = _words("""
    name names file path dir url uri endpoint header field label type length ref prefix pattern regex policy hint
    version format algorithm template chars
""")
# How services begin the ids of their objects. Such an id has the very shape of a key.
ID_PREFIXES = _words("""
    req request msg message resp response chatcmpl cmpl call toolu tool run job task thread asst file batch step span
    evt event user usr org team acct cus customer sub price prod plan ch pi pm seti cs in inv txn order ord
    prj proj project ws workspace session sess ses conv doc item node pk tmp temp build index chunk worktree
""")

# What is said of a password in the place where the password itself could stand.
DESCRIPTIONS = _words("""
    none null nil undefined true false yes no off empty blank unset unknown default random same other any todo tbd
    optional mandatory necessary wrong invalid valid correct incorrect weak strong short long secure insecure safe fine
    secret private public hidden plain plaintext cleartext temporary permanent unique different identical present
    absent elsewhere somewhere everywhere here there above below again write read inherit include omit manual automatic
    prompt ask see input output value text example sample placeholder dummy fake foo bar baz test hash digest raw
    lowercase uppercase forgotten written unchanged obsolete overkill whatever anything something nothing
    important irrelevant constant
    str string bytes int integer bool boolean char varchar nvarchar binary blob number object array list dict buffer
    pflicht pflichtfeld erforderlich leer falsch keins keines unbekannt obligatoire requis facultatif aucun vide
    obligatorio obligatoria requerida opcional ninguna obrigatório obrigatória obbligatorio obbligatoria verplicht
    zorunlu gerekli wymagane
""")
# Ordinary words that are used as passwords so often that they need no other sign.
COMMON_PASSWORDS = _words("admin root toor guest postgres mysql oracle changeme changeit letmein qwerty raspberry")
# Where secrets are kept.
STORES = _words("""
    1password bitwarden vaultwarden lastpass keepass keepassxc keepassx dashlane nordpass enpass passbolt protonpass
    keeper keychain keyring vault keyvault secretsmanager secretmanager parameterstore doppler infisical cyberark
    conjur gopass sops kms ssm env dotenv okta auth0 keycloak cognito wiki confluence notion
""")
# Algorithms, formats and protocols, without the numbers that follow them.
TECHNOLOGY = _words("""
    sha md aes rsa des sm hs rs es ps ed x p secp curve chacha xchacha poly blake argon pbkdf bcrypt scrypt hmac hkdf
    ecdsa crc scram pkcs pem der utf base ascii unicode latin oauth oidc saml jwt jwe jwks fido webauthn totp otp
    tls ssl mtls http https ipv wpa ntlm ntlmv ldap uuid uuidv uint int float varchar ec s k v
    get post put patch delete min max
""")
# The numbers that follow them. Any number can follow the name of a series of standards.
SIZES = _words("10 11 12 16 20 32 58 62 64 128 192 224 256 384 448 509 512 521 1024 1305 2048 3072 4096 25519")
STANDARDS = _words("rfc iso cve erc bip")
