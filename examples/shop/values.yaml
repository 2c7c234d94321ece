# The name of a Namespace to bundle, if any.
extraNamespace: shop-jobs
env:
  SHOP_MODE: "on"
  SHOP_PASSWORD: sample-password
# Whether a hook Job runs before each install and upgrade.
migrate: false
