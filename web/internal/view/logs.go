package view

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

const mostLogLines = 100

// Log is the end of what one run of a container, or a kubelet, has printed.
type Log struct {
	Title string
	Lines []LogLine
}

// LogLine is a line of a log.
type LogLine struct {
	Clock, Text string
	Warning     bool
}

// podLogs has each container's latest run, and the one before it.
func (s *Scene) podLogs(pod *v1.Pod) (logs []Log) {
	for _, spec := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for _, previous := range []bool{true, false} {
			run, found := s.cluster.Log(pod, spec.Name, previous, 0)
			if !found {
				continue
			}
			log := Log{Title: spec.Name}
			if previous {
				log.Title = s.words.Say("logs.previous", "container", spec.Name)
			}
			for _, line := range run.Lines[max(len(run.Lines)-mostLogLines, 0):] {
				log.Lines = append(log.Lines, LogLine{Clock: Clock(line.At), Text: line.Text})
			}
			logs = append(logs, log)
		}
	}
	return logs
}

func (s *Scene) kubeletLog(node string) []Log {
	lines, log := s.cluster.KubeletLog(node), Log{Title: "journalctl -u kubelet"}
	for _, line := range lines[max(len(lines)-mostLogLines, 0):] {
		text := evidence(line.Reason, line.Message)
		if line.Subject != (model.Ref{}) && line.Subject.Kind != "Node" {
			text = line.Subject.Name + "  " + text
		}
		log.Lines = append(log.Lines, LogLine{Clock(line.At), text, line.Warning})
	}
	return []Log{log}
}
