use super::*;

/// Random enough for any rule, and no real secret.
const RANDOM: &str = "q7Zk2Vx9Lm4Rb8Tn3Wc6Yd5Hf1Jg0Ps7Ua2E";
const KEY_LINE: &str = "MADEUPmadeupMADEUPmadeupMADEUPmadeup+/0123456789MADEUPmadeupMADE";

fn mask(path: &str, text: &str) -> String {
    mask_file(&RelPath::new(path).unwrap(), text).into_owned()
}

/// Each of `cases` is a file and its masked text.
#[track_caller]
fn assert_masks(value: &str, cases: &[(&str, &str)]) {
    for (path, masked) in cases {
        assert_eq!(mask(path, &masked.replace(MASK, value)), *masked, "{path}");
    }
}

#[test]
fn masks_a_key_in_any_wrapping() {
    for (path, masked) in [
        ("deploy_key", "BEGIN\n***\n***\n***\nEND\nafter\n"),
        ("cut", "BEGIN\r\n***\r\n***\r\n***"),
        ("old", "BEGIN\nProc-Type: 4,ENCRYPTED\n\n***\n***\n***\nEND"),
        ("a.js", "f('BEGIN\\n' +\n  '***\\n' +\n  '***\\n' +\n  '***\\n' +\n  'END', next);"),
        ("test/a.ts", "// BEGIN\n// ***\n// ***\n// ***\n// END\nlet a;"),
        ("a.yml", "a: |\n  BEGIN\n  ***\n  ***\n  ***\n  END\nb: c"),
    ] {
        let masked = masked
            .replace("BEGIN", "-----BEGIN RSA PRIVATE KEY-----")
            .replace("END", "-----END RSA PRIVATE KEY-----");
        assert_eq!(mask(path, &masked.replacen(MASK, KEY_LINE, 2).replace(MASK, "abCD")), masked);
    }
    let body = format!(r"{KEY_LINE}\nab\/{KEY_LINE}\nabc=");
    assert_masks(
        &body,
        &[("a.json", r#"{"a":"-----BEGIN PRIVATE KEY-----\n***\n-----END PRIVATE KEY-----"}"#)],
    );
    // With no heading, and with its heading in base64.
    for start in ["MIIEvQIBADANBgkq", "LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVktLS0tLQpN"] {
        assert_masks(&format!("{start}{KEY_LINE}"), &[("a.js", "f('***');\nnext();")]);
    }
}

#[test]
fn masks_random_values_in_code() {
    assert_masks(
        RANDOM,
        &[
            ("a.js", "f('ghp_***', \"sk_live_***\", `npm_***`); // xoxb-***"),
            ("a.ts", "const apiKey: string =\n  '***';"),
            ("a.js", "const a = process.env.JWT_SECRET || '***', STRIPE_KEY = '***';"),
            ("a.js", "set('X-Api-Key', '***'); if (token === '***') get('/a?api_key=***&b');"),
            ("a.test.js", "connect('postgres://app:***@db/a', 'Bearer ***');"),
            ("README.md", "export API_TOKEN=***"),
        ],
    );
    assert_masks("Zq7madeup!", &[("db.js", "connect({ user: 'app', password: '***' });")]);
}

#[test]
fn masks_any_value_in_configuration() {
    assert_masks(
        "madeup-1",
        &[
            ("kubeconfig", "users:\n- user:\n    token: ***\n    client-key-data: ***\n"),
            ("login.json", r#"{"auths":{"a":{"auth":"***"}},"client_secret":"***"}"#),
            ("credentials", "[default]\naws_secret_access_key = ***\nregion = a\n"),
            ("compose.yml", "environment:\n  - DB_PASSWORD=***\nurl: redis://:***@a\n"),
            ("pod.yml", "- name: DB_PASSWORD\n  value: ***\n- name: A\n  value: b\n"),
            ("a.yml", "password: |\n  ***\n  ***\nnext: a\n"),
            ("a.yml", "kind: Secret\ndata:\n  a: ***\n  b: |\n    ***\n---\ndata:\n  c: d\n"),
            ("settings.xml", "<password>***</password>"),
            ("deploy.sh", "docker login -u a -p *** b\n"),
            ("state", r#"{"terraform_version":"***","a":{"b":["***"]}}"#),
            ("debug.log", "login password: *** failed"),
            ("output.txt", "2026-03-01 10:00:00 got connect.sid=***\n"),
        ],
    );
    assert_masks("open sesame", &[("a.yml", "password: *** # old"), ("a.ini", "password=***")]);
    assert_masks(RANDOM, &[("jwk.json", r#"{"kty":"EC","d":"***"}"#)]);
}

#[test]
fn masks_a_random_value_wherever_its_name_is() {
    assert_masks(
        RANDOM,
        &[
            ("settings", "GITHUB_TOKEN_CI=***\nAPI_KEY_MAPS=***\nadmin_pw=***\n"),
            ("compose.yml", "environment:\n  - DB_PASSWORD_REPLICA=***\n"),
            ("a.js", "const SECRET_FOR_JWT = '***', password_db = '***';"),
            ("me_accessKeys.csv", "\u{feff}Access key ID,Secret access key\r\nme,***\r\n"),
            ("a.json", r#"{"url":"https://a.example/c?sv=2020&sig=***&b=1"}"#),
            ("a.js", "get('https://a.example/v1?key=***&b=1');"),
            ("a.sh", "curl -H 'X-Api-Key: ***' -H \"Authorization: Basic ***\" a"),
            ("a.js", "exec(`curl -H 'X-Api-Key: ***' a`);"),
            ("a.http", "GET /\nCookie: ***\n"),
            ("notes.md", "**Password:** ***\nPGPASSWORD=*** run\n"),
            ("a.js", "jwt.sign({ a, b }, '***'); jwt.verify(a, '***'); createHmac('sha1', '***');"),
            ("a.yml", "secrets:\n  stripe: ***\n  old:\n    - '***'\nb: c\n"),
            ("a.json", r#"{"passwords":{"admin":"***"},"b":1}"#),
            ("a.conf", "auth_token ***\n"),
            ("tokens/.token", "# old\n***\n***\n"),
            ("a.js", "secret = Buffer.from('***', 'base64');"),
            ("a.js", "const secret = new TextEncoder().encode(\n  '***',\n);"),
            ("a.js", "f({ secret: ['***', \"***\"], apiKeys: [\n  '***',\n] });"),
            ("a.yml", "secret: ['***', '***']"),
            ("a.js", "password = env === 'prod' ? '***' : '***'; token = a ? b : '***';"),
            ("a.js", "f({ password: process.env.DB || '***' });"),
        ],
    );
}

#[test]
fn masks_a_password_in_any_syntax() {
    assert_masks(
        "sesame9",
        &[
            ("a.yml", "db: { user: app, password: ***, port: 1 }\nb: {password: ***}"),
            ("a.sh", "PGPASSWORD=*** psql\n: ${DB_PASSWORD:-***} ${A_SECRET:=***}\n"),
            ("a.yml", "DB_PASSWORD: ${DB_PASSWORD:-***}\nPASSWORD: ${DB:-***}\n"),
            ("Dockerfile", "FROM node\nENV DB_PASSWORD ***\nENV PORT 80\n"),
            ("redis.conf", "requirepass ***\nmasterauth \"***\"\n"),
            ("a.sql", "CREATE USER a WITH PASSWORD '***';\ncreate user b identified by '***';"),
            ("users.csv", "name,password,city\n\"a, b\",***,c\n"),
            ("secrets/db_password", "***\n"),
            ("secrets/stripe.txt", "***"),
            (".token", "***\n"),
            (".vault_pass", "***\n"),
        ],
    );
}

#[test]
fn masks_passwords_that_people_choose() {
    for password in ["@Admin2024", "$ummer2024!", "Sommerglück", "Correct Horse Battery Staple"] {
        assert_masks(password, &[("a.yml", "password: ***"), ("a.json", r#"{"password":"***"}"#)]);
    }
    for password in ["Latest2024!x", "MyPassword2024!", "Winter!Is#Coming"] {
        assert_masks(
            password,
            &[("a.js", "f({ password: '***' }, `ALTER USER a PASSWORD '***'`);")],
        );
    }
}

#[test]
fn leaves_what_is_only_about_a_secret() {
    for (path, text) in [
        ("a.js", "f({ tokenType: 'Bearer', passwordField: 'password', tokenId: 'RANDOM' });"),
        ("a.js", "token = lookUp('RANDOM'); token = a ? 'number' : 'string'; tokens = ['h1'];"),
        ("a.js", "password = 'testpass123'; get('/a?key=name'); publicTokens = ['RANDOM'];"),
        (
            "settings",
            "PASSWORD_MIN_LENGTH=8\nTOKEN_URL=https://a.example/v2\nSECRET_NAME=my-secret",
        ),
        (
            "a.yml",
            "# Secret: The value that signs a cookie\npassword: $db_password\nsecrets: ['db-2']",
        ),
        ("a.yml", "a: { password: $DB, secret: { name: b } }\nb: ${DB_PASSWORD:?is not set}"),
        ("a.sh", "echo 'Password: wrong'\n: ${DB_PASSWORD:-}\n"),
        ("Dockerfile", "ENV DB_PASSWORD $DB_PASSWORD\nENV PASSWORD_FILE /run/a\n"),
        ("a.js", "tokenIcon = 'data:image/png;base64,RANDOM'; password = 'Aa!@#$%^&*()';"),
        ("a.js", "tokenIn = '0xA1b2C3d4A1b2C3d4A1b2C3d4A1b2C3d4A1b2C3d4';"),
        ("a.js", "tokenColor = '#1a2b3c';"),
        ("token", r#"{"type":"Bearer"}"#),
        ("a.yml", "secrets:\n  - name: RANDOM\nbuild: RANDOM\n"),
        ("a.json", r#"{"js-tokens":{"a":"RANDOM"},"tokens":{"integrity":"sha512-RANDOM"}}"#),
        ("a.txt", "password reset\n"),
        ("en.json", r#"{"password":"Passwort","newPassword":"Choose one"}"#),
        ("ui.json", r#"{"password":"Contraseña","forgotPassword":"Need help"}"#),
        ("README.md", "![](https://codecov.io/gh/a/b/graph/badge.svg?token=RANDOM)"),
        ("secrets/.gitignore", "*.txt\n"),
        ("bin/token", "#!/bin/sh\nexec login\n"),
    ] {
        let text = text.replace("RANDOM", RANDOM);
        assert_eq!(mask(path, &text), text);
    }
}

#[test]
fn leaves_ordinary_files() {
    let certificate = format!("-----BEGIN CERTIFICATE-----\n{KEY_LINE}\n-----END CERTIFICATE-----");
    let hash = format!(r#"{{"integrity":"sha512-{KEY_LINE}=="}}"#);
    for (path, text) in [
        ("a.ts", "const token = getToken(); interface A { password: string; secret?: Buffer }"),
        ("a.js", "f({ key: 'id', password: 'test', token: 'identifier', secret: `${a}-1` });"),
        (
            "a.js",
            "const SESSION_TOKEN = 'x-amz-s3session-token', PASSWORD = 'auth/reset-password';",
        ),
        ("a.js", "'-----BEGIN PRIVATE KEY-----\\n' + body + '\\n-----END PRIVATE KEY-----'"),
        ("a.js", "process.env.npm_config_update_notifier; 'postgres://user:pass@localhost'"),
        ("a.js", "// AKIAIOSFODNN7EXAMPLE, ghp_xxxxxxxxxxxxxxxxxxxxxxxx"),
        ("test/a.js", "login({ password: 'Secret123!' });"),
        ("package.json", r#"{"next-auth":"^4.1.0","a-token":"workspace:*","./auth":"./a/b2.js"}"#),
        ("package-lock.json", &hash),
        ("ci.yml", "token: ${{ secrets.A }}\nid-token: write\nkey: npm-v2\nauth:\n  user: a\n"),
        ("run.sh", "PASSWORD=$(cat a)\ndocker login -p \"$PASSWORD\"\n"),
        ("locales/de.json", r#"{"password":"Kennwort"}"#),
        ("fr.json", r#"{"password":"Mot de passe"}"#),
        (".env.example", "API_KEY=your-key\nPASSWORD=\nSECRET=sesame\n"),
        ("a.crt", &certificate),
    ] {
        assert_eq!(mask(path, text), text);
    }
}

#[test]
fn blanks_keep_offsets_and_read_as_the_mask() {
    let (path, text) = (RelPath::new("a.yml").unwrap(), "é: 1\r\npassword: é-1\r\nb: 2");
    let blanked = blank_file(&path, text);
    assert_eq!(blanked.len(), text.len());
    assert_eq!(mask_blanks(&blanked), "é: 1\r\npassword: ***\r\nb: 2");
}

#[test]
fn an_excerpt_may_start_inside_a_key() {
    let text = format!("{KEY_LINE}\nabc=\n-----END PRIVATE KEY-----\n");
    let masked = mask_excerpt(&RelPath::new("a.js").unwrap(), &text);
    assert_eq!(masked, "***\n***\n-----END PRIVATE KEY-----\n");
}
