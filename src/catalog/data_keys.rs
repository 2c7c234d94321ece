//! Which of a container's values open its data, by their names.

use super::Database;
use crate::masking::mask::{looks_secret, words_of};

#[derive(Debug, Clone, Copy, PartialEq, strum::Display)]
pub enum DataKey {
    #[strum(to_string = "an encryption key")]
    Encryption,
    #[strum(to_string = "a database's password")]
    Password,
}

/// A key with one of these words protects something that passes, or belongs to another service.
const NOT_OF_DATA: [&str; 36] = [
    "ACCESS",
    "API",
    "AWS",
    "AZURE",
    "BACKUP",
    "BUCKET",
    "CAPTCHA",
    "CHECK",
    "CLIENT",
    "COOKIE",
    "CSRF",
    "EXPORTER",
    "GCS",
    "GOSSIP",
    "JWT",
    "KEYSTORE",
    "LDAP",
    "LICENSE",
    "MAIL",
    "METRICS",
    "MONITOR",
    "OAUTH",
    "OIDC",
    "PUBLIC",
    "RECAPTCHA",
    "REPLICATION",
    "REPMGR",
    "S3",
    "SESSION",
    "SMTP",
    "SSH",
    "SSL",
    "STRIPE",
    "TLS",
    "TRANSPORT",
    "TRUSTSTORE",
];
const ENCRYPTION_WORDS: [&str; 11] = [
    "CIPHER",
    "CRYPTO",
    "DECRYPTION",
    "ENC",
    "ENCRYPT",
    "ENCRYPTION",
    "FERNET",
    "KMS",
    "PASSPHRASE",
    "SEAL",
    "UNSEAL",
];
/// Before `KEY`, each of these names the key from which an application derives all others.
const MAIN_KEYS: [&str; 5] = ["APP", "DATA", "DB", "MASTER", "SECRET"];
const PASSWORD_WORDS: [&str; 4] = ["PASS", "PASSWD", "PASSWORD", "PWD"];
const DATABASE_WORDS: [&str; 10] = [
    "DATABASE",
    "DB",
    "MARIADB",
    "MONGO",
    "MONGODB",
    "MSSQL",
    "MYSQL",
    "ORACLE",
    "POSTGRES",
    "POSTGRESQL",
];

/// `name` is that of a variable, a file or a key. `database` is what the container runs.
pub fn opens_data(name: &str, database: Option<&Database>) -> Option<DataKey> {
    let words = words_of(name);
    let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
    let is_a_base = words.ends_with(&["KEY".into(), "BASE".into()]);
    if !(looks_secret(name) || is_a_base) || has(&NOT_OF_DATA) {
        return None;
    }
    let is_a_main_key =
        words.windows(2).any(|pair| MAIN_KEYS.contains(&&*pair[0]) && pair[1] == "KEY");
    // MinIO and its clients call the second half of a login a secret key.
    let is_a_login = has(&["MINIO", "STORAGE"]);
    if has(&ENCRYPTION_WORDS) || (is_a_main_key && !is_a_login) {
        return Some(DataKey::Encryption);
    }
    let is_of_a_database = has(&DATABASE_WORDS) || database.is_some_and(|it| it.stores_passwords);
    (has(&PASSWORD_WORDS) && is_of_a_database).then_some(DataKey::Password)
}

#[cfg(test)]
mod tests {
    use super::{DataKey, opens_data};

    #[test]
    fn names_from_real_charts() {
        for name in [
            "N8N_ENCRYPTION_KEY",
            "GF_SECURITY_SECRET_KEY",
            "secretKey",
            "master.key",
            "SECRET_KEY_BASE",
            "MINIO_KMS_SECRET_KEY",
        ] {
            assert_eq!(opens_data(name, None), Some(DataKey::Encryption), "{name}");
        }
        for name in ["POSTGRES_PASSWORD", "mariadb-root-password", "DB_PASS"] {
            assert_eq!(opens_data(name, None), Some(DataKey::Password), "{name}");
        }
        for name in [
            "SCANNER_TRIVY_GITHUB_TOKEN",
            "REDIS_PASSWORD",
            "SMTP_PASSWORD",
            "AWS_SECRET_ACCESS_KEY",
            "MINIO_SECRET_KEY",
            "tls.key",
            "POSTGRES_REPLICATION_PASSWORD",
            "ENCRYPTION_KEY_FILE",
            "ENCRYPTION_ENABLED",
            "GF_SECURITY_ADMIN_PASSWORD",
        ] {
            assert_eq!(opens_data(name, None), None, "{name}");
        }
    }
}
