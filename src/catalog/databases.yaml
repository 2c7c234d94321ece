# Which versions of a database can open the files that another version has written, and where each
# image keeps those files. The folders come from docker-library/docs and from bitnami/charts.
- name: PostgreSQL
  images: [postgres, postgresql, postgresql-repmgr, postgis, percona-distribution-postgresql]
  versionParts: 1
  onePartMoreBefore: 10
  upgradesItsFiles: false
  storesPasswords: true
  dataFolder: &postgres {variable: PGDATA, default: /var/lib/postgresql/data, isAVolume: true}
  otherFolders: &other-postgres
    - images: &bitnami ["*bitnami*", "*-debian-*-r*"]
      variables: [POSTGRESQL_DATA_DIR, PGDATA]
      default: /bitnami/postgresql/data
    - {images: ["*percona*"], variable: PGDATA, default: /data/db}
    - {images: ["*timescaledb-ha*"], variable: PGDATA, default: /home/postgres/pgdata/data}
    - {images: ["*/postgresql-[0-9]*"], default: /var/lib/pgsql/data/userdata}
    - {since: "18", variable: PGDATA, default: "/var/lib/postgresql/{major}/docker"}
# The tags of these start with the version of an extension, or of the system.
- name: PostgreSQL
  images: [pgvector, timescaledb, timescaledb-ha, paradedb, "postgresql-[0-9]*"]
  versionAfter: [pg, postgresql-]
  versionParts: 1
  upgradesItsFiles: false
  storesPasswords: true
  dataFolder: *postgres
  otherFolders: *other-postgres
- name: MySQL
  images: [mysql, mysql-server, percona-server, percona]
  versionParts: 2
  tags: {"5": "5.7", "8": "8.4"}
  steps:
    - {to: "5.7", from: "5.6"}
    - {to: "8.0", from: "5.7"}
    - {to: "8.1", from: "8.0"}
    - {to: "9.0", from: "8.4"}
    - {to: "10", from: "9.7"}
  storesPasswords: true
  dataFolder: &mysql {argument: --datadir, default: /var/lib/mysql}
  otherFolders:
    - {images: *bitnami, variable: MYSQL_DATA_DIR, default: /bitnami/mysql/data}
- name: MariaDB
  images: [mariadb, mariadb-galera]
  versionParts: 2
  storesPasswords: true
  dataFolder: *mysql
  otherFolders:
    - {images: *bitnami, variable: MARIADB_DATA_DIR, default: /bitnami/mariadb/data}
- name: MongoDB
  images: [mongo, mongodb, mongodb-sharded, mongodb-community-server, percona-server-mongodb]
  versionParts: 2
  goesBack: afterAnUpgrade
  steps:
    - {to: "4.0", from: "3.6"}
    - {to: "4.2", from: "4.0"}
    - {to: "4.4", from: "4.2"}
    - {to: "5.0", from: "4.4"}
    - {to: "6.0", from: "5.0"}
    - {to: "7.0", from: "6.0"}
    - {to: "8.0", from: "7.0"}
    - {to: "8.1", from: "8.0"}
  storesPasswords: true
  dataFolder: {argument: --dbpath, default: /data/db}
  otherFolders:
    - {images: *bitnami, variable: MONGODB_DATA_DIR, default: /bitnami/mongodb/data/db}
- name: Elasticsearch
  images: [elasticsearch, elasticsearch-oss]
  versionParts: 3
  steps:
    - {to: "7.0", from: "6.0"}
    - {to: "8.0", from: "7.17"}
    - {to: "9.0", from: "8.18"}
    - {to: "9.1", from: "8.19"}
  storesPasswords: true
  dataFolder: {variable: path.data, default: /usr/share/elasticsearch/data}
  otherFolders:
    - {images: *bitnami, variable: ELASTICSEARCH_DATA_DIR, default: /bitnami/elasticsearch/data}
- name: OpenSearch
  images: [opensearch]
  versionParts: 3
  steps:
    - {to: "3.0", from: "2.0"}
  storesPasswords: true
  dataFolder: {variable: path.data, default: /usr/share/opensearch/data}
  otherFolders:
    - {images: *bitnami, variable: OPENSEARCH_DATA_DIR, default: /bitnami/opensearch/data}
- name: RabbitMQ
  images: [rabbitmq]
  versionParts: 2
  steps:
    - {to: "3.10", from: "3.8"}
    - {to: "3.11", from: "3.10"}
    - {to: "3.12", from: "3.11"}
    - {to: "3.13", from: "3.12"}
    - {to: "4.0", from: "3.13"}
  dataFolder: {variable: RABBITMQ_MNESIA_BASE, default: /var/lib/rabbitmq/mnesia}
  # Bitnami has moved its folder between versions of its chart.
  otherFolders: [{images: *bitnami}]
- name: Nextcloud
  images: [nextcloud]
  versionParts: 1
  skipsNoMajor: true
- name: Redis
  images: [redis]
  versionParts: 2
  goesBack: always
- name: Valkey
  images: [valkey]
  versionParts: 2
  goesBack: always
  opens: {name: Redis, before: "7.4"}
- name: Kafka
  images: [kafka, cp-kafka]
  versionParts: 0
  dataFolder: {variables: [KAFKA_CFG_LOG_DIRS, KAFKA_LOG_DIRS]}
  otherFolders:
    - {images: *bitnami, variable: KAFKA_CFG_LOG_DIRS, default: /bitnami/kafka/data}
- name: Cassandra
  images: [cassandra]
  versionParts: 0
  storesPasswords: true
  dataFolder: {default: /var/lib/cassandra/data}
  otherFolders:
    - {images: *bitnami, variable: CASSANDRA_DATA_DIR, default: /bitnami/cassandra/data}
- name: ClickHouse
  images: [clickhouse, clickhouse-server]
  versionParts: 0
  dataFolder: {default: /var/lib/clickhouse}
  otherFolders:
    - {images: *bitnami, variable: CLICKHOUSE_DATA_DIR, default: /bitnami/clickhouse/data}
