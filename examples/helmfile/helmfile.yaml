helmDefaults:
  # Helm 3 finds this on PATH. Helm 4 needs `unclobber install helm` first.
  postRenderer: unclobber

releases:
  - name: shop
    namespace: shop
    chart: ../shop
    postRendererArgs:
      - --config=../shop/unclobber.yaml
      - --namespace=shop
