apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [gofer.yaml, browsers.yaml]
images:
  - name: gofer
    newName: gofer # Where you pushed the image of deploy/Dockerfile.
    newTag: "0.2.0"
configMapGenerator:
  - name: gofer-settings
    literals:
      - GOFER_PUBLIC_URL=https://gofer.example.com # The address that the phone opens.
      - GOFER_BROWSER_URL=ws://gofer-browsers:3000/browser
      - GOFER_BROWSER_GATE=gofer-gate:8766
