package view

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

var (
	plainWord    = regexp.MustCompile(`^[\w@%+=:,./-]+$`)
	scalePatch   = regexp.MustCompile(`^\{"spec":\{"replicas":(\d+)\}\}$`)
	restartPatch = regexp.MustCompile(`^\{"spec":\{"template":\{"metadata":\{"annotations":\{"` + restartAnnotation + `":"[^"]*"\}{5}$`)
	imagePatch   = regexp.MustCompile(`^\{"spec":\{"template":\{"spec":\{"containers":\[\{"image":"([\w./:@-]+)","name":"([\w-]+)"\}\]\}\}\}\}$`)
)

// kubectlFor is the command line that does the same on a real cluster, or "" for a fault or for what kubectl itself has sent.
func kubectlFor(command model.Command) string {
	if len(command.Apply) == 1 && command.File+command.Target == "" {
		return cmp.Or(manualJobLine(command.Apply[0]), autoscaleLine(command.Apply[0]), "kubectl apply -f -")
	}
	if len(command.Apply) > 0 && command.Target == "" {
		return "kubectl apply -f " + shellWord(cmp.Or(command.File, "-"))
	}
	ref, err := engine.ParseTarget(cmp.Or(command.Delete, command.Drain, command.Target))
	if err != nil || command.Fault != "" || command.Cure != "" || len(command.Resize) > 0 || command.Traffic != nil {
		return ""
	}
	object := strings.ToLower(ref.Kind) + "/" + ref.Name
	if ref.Namespace != "" && ref.Namespace != "default" {
		object += " -n " + ref.Namespace
	}
	if len(command.Apply) > 0 {
		return exposeLine(object, command)
	}
	if command.Exec != nil {
		return execLine(object, *command.Exec)
	}
	if line := nodeLine(ref, command); line != "" {
		return line
	}
	if command.Delete != "" {
		return "kubectl delete " + object + deleteFlags(command)
	}
	var tree any
	_ = json.Unmarshal(command.Patch, &tree) // only to sort the keys; what is not JSON shows as null
	patch := asJSON(tree)
	if found := scalePatch.FindStringSubmatch(patch); found != nil {
		return fmt.Sprintf("kubectl scale %s --replicas=%s", object, found[1])
	}
	if found := imagePatch.FindStringSubmatch(patch); found != nil {
		return fmt.Sprintf("kubectl set image %s %s=%s", object, found[2], found[1])
	}
	if arguments := labelArguments(command.Patch); arguments != "" {
		return "kubectl label " + object + " " + arguments
	}
	if verb := map[string]string{pausePatch: "pause", resumePatch: "resume"}[patch]; verb != "" {
		return "kubectl rollout " + verb + " " + object
	}
	if restartPatch.MatchString(patch) {
		return "kubectl rollout restart " + object
	}
	if strings.HasPrefix(patch, `{"spec":{"template":{"$patch":"replace",`) {
		return "kubectl rollout undo " + object
	}
	return fmt.Sprintf("kubectl patch %s -p %s", object, shellWord(patch))
}

// requestLine is a command that came through the Kubernetes API as HTTP has it, or "" for any other.
func requestLine(command model.Command) string {
	r := command.Request
	if r == nil {
		return ""
	}
	method := map[string]string{"create": "POST", "update": "PUT", "patch": "PATCH", "delete": "DELETE"}[r.Verb]
	root := "/api/" + r.APIVersion
	if strings.Contains(r.APIVersion, "/") {
		root = "/apis/" + r.APIVersion
	}
	if r.Namespace != "" {
		root += "/namespaces/" + r.Namespace
	}
	return method + " " + path.Join(root, r.Resource, r.Name, r.Subresource)
}

func deleteFlags(command model.Command) (flags string) {
	if command.Cascade != "" {
		flags += " --cascade=" + command.Cascade
	}
	if grace := command.GracePeriodSeconds; grace != nil {
		if flags += " --grace-period=" + number(*grace); *grace == 0 {
			flags += " --force"
		}
	}
	return flags
}

func execLine(pod string, exec model.Exec) string {
	line := "kubectl exec " + pod
	if len(exec.Command) == 0 {
		line = "kubectl attach " + pod
	}
	if exec.Container != "" {
		line += " -c " + exec.Container
	}
	switch {
	case exec.Stdin && exec.TTY:
		line += " -it"
	case exec.Stdin:
		line += " -i"
	}
	if len(exec.Command) > 0 {
		line += " --"
	}
	for _, word := range exec.Command {
		line += " " + shellWord(word)
	}
	return line
}

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
