package kubectl

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// harmlessFlags name nothing outside the command line and the cluster. A flag that is in no list here is refused.
var harmlessFlags = strings.Fields(`
	aggregation-rule all all-containers all-namespaces all-pods allow-missing-template-keys annotation annotations api-group api-version
	append-hash attach audience bound-object-kind bound-object-name bound-object-uid cached cascade categories chunk-size class client cluster-ip
	clusterip clusterrole command container containers cpu cpu-percent create-annotation current current-replicas default-backend
	delete-emptydir-data description disable-eviction docker-email docker-password docker-server docker-username dry-run duration edit env
	expose external-ip external-name field-manager field-selector flatten follow for force force-conflicts from from-literal global-default
	grace-period group hard help ignore-daemonsets ignore-errors ignore-not-found image image-pull-policy insecure-skip-tls-verify-backend
	interactive keys label-columns labels leave-stdin-open limit-bytes limits list load-balancer-ip local max max-log-requests
	max-unavailable memory merge min min-available minify name namespace namespaced no-headers node-port non-resource-url now openapi-patch
	output output-patch output-watch-events override-type overrides overwrite patch pod-running-timeout pod-selector port preemption-policy
	prefix previous privileged protocol prune prune-allowlist quiet raw record recursive replicas requests resolve resource resource-name
	resource-version restart revision rm role rule save-config schedule scopes selector server-print server-side serviceaccount
	session-affinity show-capacity show-events show-kind show-labels show-managed-fields show-swap since since-time
	skip-wait-for-delete-timeout sort-by stdin subresource sum tail target-port tcp template timeout timestamps to-revision tty type types
	use-protocol-buffers user validate value verb verbs wait watch watch-only windows-line-endings`)

// fileFlags name files, which must be the lab's own.
var fileFlags = []string{"filename", "patch-file", "from-file", "from-env-file", "cert", "key"}

// admit checks a parsed command line, and provides what it will need: files, input, an editor or a kubeconfig.
func (c *child) admit(command *cobra.Command, args []string) error {
	var refusals []error
	readsInput, edits := false, strings.HasPrefix(command.Name(), "edit")
	command.Flags().Visit(func(flag *pflag.Flag) {
		switch name, values := flag.Name, valuesOf(flag); {
		case slices.Contains(fileFlags, name):
			for _, value := range values {
				if name == "filename" && value == "-" {
					readsInput = true
				} else {
					refusals = append(refusals, c.provideFile(fileNamedBy(name, value)))
				}
			}
		case name == "context":
			if flag.Value.String() != apiHost {
				refusals = append(refusals, fmt.Errorf("context %q does not exist", flag.Value))
			}
		case name == "kustomize":
			refusals = append(refusals, fmt.Errorf("--%s is not available here: %s", name, unavailable[name]))
		case !slices.Contains(harmlessFlags, name):
			refusals = append(refusals, fmt.Errorf("--%s is not available here", name))
		case name == "output":
			refusals = append(refusals, c.provideTemplate(command, flag.Value.String()))
		case name == "edit":
			edits = true
		case name == "tty":
			c.tty = flag.Value.String() == "true"
		case name == "interactive", name == "stdin", name == "env" && slices.Contains(values, "-"):
			readsInput = true
		}
	})
	if command.Name() == "env" && slices.Contains(args, "-") {
		readsInput = true
	}
	switch at := slices.IndexFunc(refusals, func(err error) bool { return err != nil }); {
	case at >= 0:
		return refusals[at]
	case edits && readsInput:
		return errors.New("what comes from standard input cannot be edited here; put it in a file first")
	case edits:
		return c.provideEditor(command)
	case readsInput:
		return c.feedStdin()
	case command.Name() == "set-context" && len(args) > 0 && args[0] != apiHost:
		return errors.New("a lab has one context; to switch namespace, use: kubectl config set-context --current --namespace=NAME")
	case strings.HasPrefix(command.CommandPath(), "kubectl config "):
		return c.provideConfig()
	}
	return nil
}

func valuesOf(flag *pflag.Flag) []string {
	if list, isList := flag.Value.(pflag.SliceValue); isList {
		return list.GetSlice()
	}
	return []string{flag.Value.String()}
}

// fileNamedBy drops the key of --from-file=key=path.
func fileNamedBy(flag, value string) string {
	if _, name, keyed := strings.Cut(value, "="); keyed && flag == "from-file" {
		return name
	}
	return value
}

// provideTemplate is for the formats that are read from a file, such as jsonpath-file=NAME. The name may also be in --template.
func (c *child) provideTemplate(command *cobra.Command, output string) error {
	format, name, _ := strings.Cut(output, "=")
	if !strings.Contains(strings.ToLower(format), "file") {
		return nil
	}
	template, _ := command.Flags().GetString("template") // not every command has the flag
	return errors.Join(c.provideFile(name), c.provideFile(template))
}

// provideFile puts a lab's file in the working directory, or all of them for ".".
func (c *child) provideFile(name string) error {
	plain := strings.TrimPrefix(name, "./")
	text, exists := c.Files[plain]
	switch {
	case name == "":
		return nil
	case strings.Contains(name, "://"):
		return fmt.Errorf("this terminal fetches nothing: open %s in your browser, paste the file into the editor, and apply that", name)
	case plain == "." || plain == "":
		for each := range c.Files {
			if err := c.provideFile(each); err != nil {
				return err
			}
		}
		return nil
	case !exists && path.Base(plain) == plain:
		return fmt.Errorf("the path %q does not exist", name)
	case !exists:
		return fmt.Errorf("the path %q does not exist: this terminal has only the lab's own files, which ls lists", name)
	}
	folder, err := os.OpenRoot(".")
	if err != nil {
		return err
	}
	return errors.Join(folder.WriteFile(plain, []byte(text), 0o600), folder.Close())
}
