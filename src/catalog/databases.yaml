# Which versions of a database can open the files that another version has written.
# No version of these opens the files of a newer one.
- name: PostgreSQL
  images: [postgres, postgresql, postgresql-repmgr, postgis]
  versionParts: 1
  upgradesItsFiles: false
  dataFolder: {variable: PGDATA, default: /var/lib/postgresql/data}
- name: MySQL
  images: [mysql, mysql-server, percona-server]
  versionParts: 2
  steps:
    - {to: "5.7", from: "5.6"}
    - {to: "8.0", from: "5.7"}
    - {to: "8.1", from: "8.0"}
    - {to: "9.0", from: "8.4"}
- name: MariaDB
  images: [mariadb, mariadb-galera]
  versionParts: 2
- name: MongoDB
  images: [mongo, mongodb, mongodb-sharded, mongodb-community-server, percona-server-mongodb]
  versionParts: 2
  steps:
    - {to: "4.0", from: "3.6"}
    - {to: "4.2", from: "4.0"}
    - {to: "4.4", from: "4.2"}
    - {to: "5.0", from: "4.4"}
    - {to: "6.0", from: "5.0"}
    - {to: "7.0", from: "6.0"}
    - {to: "8.0", from: "7.0"}
    - {to: "8.1", from: "8.0"}
- name: Elasticsearch
  images: [elasticsearch, elasticsearch-oss]
  versionParts: 2
  steps:
    - {to: "7.0", from: "6.0"}
    - {to: "8.0", from: "7.17"}
    - {to: "9.0", from: "8.18"}
- name: OpenSearch
  images: [opensearch]
  versionParts: 2
  steps:
    - {to: "3.0", from: "2.0"}
