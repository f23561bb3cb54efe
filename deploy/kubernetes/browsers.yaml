apiVersion: apps/v1
kind: Deployment
metadata:
  name: gofer-browsers
spec:
  replicas: 2
  selector:
    matchLabels: { app: gofer-browser }
  template:
    metadata:
      labels: { app: gofer-browser }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: browser
          image: gofer
          args: [xvfb-run, -a, playwright, launch-server, --browser, chromium, --config, /etc/gofer/browser-server.json]
          ports:
            - { name: playwright, containerPort: 3000 }
          readinessProbe:
            tcpSocket: { port: playwright }
            periodSeconds: 2
          livenessProbe:
            tcpSocket: { port: playwright }
            initialDelaySeconds: 30
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { memory: 3Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: temporary, mountPath: /tmp }
            - { name: home, mountPath: /home/gofer }
      volumes:
        - name: temporary
          emptyDir: { sizeLimit: 2Gi }
        - name: home
          emptyDir: { sizeLimit: 256Mi }
---
apiVersion: v1
kind: Service
metadata:
  name: gofer-browsers
spec:
  selector: { app: gofer-browser }
  ports:
    - { name: playwright, port: 3000, targetPort: playwright }
---
# A Playwright server has no login, so only Gofer may call it. Its pages leave by Gofer's gate or not at all.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gofer-browsers
spec:
  podSelector:
    matchLabels: { app: gofer-browser }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { app: gofer }
      ports:
        - { port: 3000 }
  egress:
    - to:
        - podSelector:
            matchLabels: { app: gofer }
      ports:
        - { port: 8766 }
    # DNS, to find the gate.
    - to:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: kube-system }
      ports:
        - { port: 53, protocol: UDP }
        - { port: 53, protocol: TCP }
