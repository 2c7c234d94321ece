use insta::assert_snapshot;

use crate::support::*;

#[test]
fn it_suggests_and_changes_nothing_until_told() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: redis}\ndata: {redis-password: aHVzaA==, user: YQ==}\n".to_owned();
    let input =
        [testdata("shop.yaml"), testdata("operators/percona-mongodb.yaml"), secret].join("---\n");
    let config = unclobber("init").on(&input).ok();
    assert_snapshot!(config, @r#"
    ## Nothing changes until you uncomment a rule. Then see what it does with `unclobber plan`.
    apiVersion: unclobber/v1
    kind: Unclobber
    metadata: {name: unclobber}

    ## To share a policy, extend it. `select: {release: [web, dev-*]}` keeps a rule to those releases.
    # extends: []

    ## Resources of known operators. The rules reach into these too:
    ##   PerconaServerMongoDB orchard/ledger (psmdb.percona.com)

    ## Namespaces. Applying them can wipe keys that you set elsewhere, so name those here:
    ##   shop
    # namespaces:
    #   - name: shop  # or `ofRelease: true`
    #     labels: {example.com/team: platform}

    ## Services that operators will make:
    ##   ledger-mongos
    # services:
    #   - name: ledger-mongos
    #     annotations: {example.com/team: platform}

    ## Claims and their classes. An existing claim cannot change its class:
    ##   data in StatefulSet shop/db: (unset)
    ##   mongod-data in PerconaServerMongoDB orchard/ledger: custom
    ##   mongod-data in PerconaServerMongoDB orchard/ledger: (unset)
    # storage:
    #   - class: custom
    #     onlyUnset: true

    ## Literal variables that look secret:
    ##   POSTGRES_PASSWORD
    # env:
    #   - lift: [POSTGRES_PASSWORD]
    #     # checksum: keyed  # with no cluster, this is stronger and faster; needs $UNCLOBBER_CHECKSUM_KEY

    ## What holds data. This keeps Helm, Argo CD and Flux from ever deleting it:
    ##   Namespace shop
    ##   StatefulSet shop/db
    ##   PerconaServerMongoDB orchard/ledger
    # protect: [{}]

    ## Secrets. To see what the chart generates, render it again and pass that as --second-render:
    ##   Secret redis
    "#);
    assert_eq!(configured(&config).on(&input).ok(), input);
    let uncommented = config.replace("\n# ", "\n").replace("# checksum", "checksum");
    let plan =
        configured(&uncommented).arg("plan").env("UNCLOBBER_CHECKSUM_KEY", "k").on(&input).ok();
    assert_mentions(&plan, &["namespaces[0]", "services[0]", "storage[0]", "env[0]", "protect[0]"]);
}

#[test]
fn a_name_cannot_become_a_rule() {
    let input = "apiVersion: v1\nkind: Namespace\nmetadata: {name: \"a\\nstorage: [{class: x}]\\u2028env: [{lift: [A]}]\\e\"}\n";
    let config = unclobber("init").on(input).ok();
    assert!(!config.contains('\u{1b}'));
    assert_eq!(configured(&config).on(input).ok(), input);
}
