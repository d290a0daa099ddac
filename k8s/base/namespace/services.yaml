# Route the public here, and never to vitrine-admin.
apiVersion: v1
kind: Service
metadata:
  name: vitrine-storefront
spec:
  selector:
    app.kubernetes.io/name: vitrine
    app.kubernetes.io/component: composer
  ports:
    - {name: storefront, port: 8080, targetPort: storefront}
---
# The same listener, for a proxy that must be told to speak HTTP/2 to it.
apiVersion: v1
kind: Service
metadata:
  name: vitrine-storefront-grpc
  annotations:
    traefik.ingress.kubernetes.io/service.serversscheme: h2c
spec:
  selector:
    app.kubernetes.io/name: vitrine
    app.kubernetes.io/component: composer
  ports:
    - {name: grpc, port: 8080, targetPort: storefront, appProtocol: kubernetes.io/h2c}
---
apiVersion: v1
kind: Service
metadata:
  name: vitrine-admin
spec:
  selector:
    app.kubernetes.io/name: vitrine
    app.kubernetes.io/component: composer
  ports:
    - {name: admin, port: 8081, targetPort: admin}
