apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: touchpaper
resources:
  - namespace.yaml
  - certificate.yaml
  - deployment.yaml
  - service.yaml
  - disruption-budget.yaml
  - webhook.yaml
images:
  # Replace this with where you pushed the image.
  - name: touchpaper
    newName: registry.example.com/touchpaper
    newTag: 0.1.0
