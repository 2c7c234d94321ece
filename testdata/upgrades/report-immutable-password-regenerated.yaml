# The chart makes a new password at each render, in a Secret that it marks immutable.
# snapshot: unreadable
# appliers: kubectl helm-server-side
# holds: [ "$(k get secret bootstrap -o jsonpath='{.data.password}' | base64 -d)" = q7Lm2XvT9cRb4NwZ ]
apiVersion: v1
kind: Secret
metadata: {name: bootstrap}
immutable: true
stringData: {user: admin, password: q7Lm2XvT9cRb4NwZ}
# ==== upgrade to ====
apiVersion: v1
kind: Secret
metadata: {name: bootstrap}
immutable: true
stringData: {user: admin, password: H3dKp8YsE1uJf6Ga}
