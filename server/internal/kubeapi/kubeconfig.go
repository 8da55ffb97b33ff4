package kubeapi

import "fmt"

// Kubeconfig is the file that points kubectl at a lab. kubectl sends no token over plain HTTP, so the address holds it.
func Kubeconfig(server, namespace string) string {
	return fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: kubestep
clusters:
- name: kubestep
  cluster:
    server: %q
users:
- name: kubestep
  user:
    username: kubestep
contexts:
- name: kubestep
  context:
    cluster: kubestep
    user: kubestep
    namespace: %q
`, server, namespace)
}
