package view

import "embed"

//go:embed examples/*.yaml
var exampleFiles embed.FS

// ExampleGroup is a part of the editor's menu of templates.
type ExampleGroup struct {
	Name  string
	Kinds []string
}

// ExampleGroups name the files of the folder examples.
var ExampleGroups = []ExampleGroup{
	{"workloads", []string{"Pod", "Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob"}},
	{"network", []string{"Service", "Ingress", "NetworkPolicy"}},
	{"data", []string{"ConfigMap", "Secret", "PersistentVolumeClaim"}},
	{"cluster", []string{"Namespace", "Node", "HorizontalPodAutoscaler", "PodDisruptionBudget"}},
}

// examples are the templates by kind.
func examples() map[string]string {
	texts := map[string]string{}
	for _, group := range ExampleGroups {
		for _, kind := range group.Kinds {
			text, _ := exampleFiles.ReadFile("examples/" + kind + ".yaml") // embedded
			texts[kind] = string(text)
		}
	}
	return texts
}
