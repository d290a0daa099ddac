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
