package kubelet

import (
	"slices"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// logLength is how many lines a machine keeps of its kubelet's log.
const logLength = 200

type logLine struct {
	model.KubeletLine
	earlier *logLine
}

// logFile has the last line of what is being written, and that of the logLength lines before it.
type logFile struct {
	latest, rotated *logLine
	count           int
}

// logs are on the machines' disks, and outlive their kubelets.
var logs = sim.NewTable[logFile]()

func writeLog(w *sim.World, host string, line model.KubeletLine) {
	file := logs.At(w, host)
	if file.count == logLength {
		file = logFile{rotated: file.latest}
	}
	line.At = w.Now()
	file.latest, file.count = &logLine{line, file.latest}, file.count+1
	logs.Set(w, host, file)
}

// Log returns the latest lines of a kubelet's log, the oldest first.
func Log(w *sim.World, host string) []model.KubeletLine {
	file, lines := logs.At(w, host), []model.KubeletLine{}
	for _, line := range []*logLine{file.latest, file.rotated} {
		for ; line != nil && len(lines) < logLength; line = line.earlier {
			lines = append(lines, line.KubeletLine)
		}
	}
	slices.Reverse(lines)
	return lines
}

// recorder writes events about one object. It logs them too, even those that the limit on events holds back.
type recorder struct {
	w      *sim.World
	source api.Recorder
	about  model.Object
}

func eventsOn(w *sim.World, host string, about model.Object) recorder {
	return recorder{w, api.Recorder{Component: "kubelet", Host: host}, about}
}

func (r recorder) normal(reason, message string) {
	r.log(reason, message)
	unsentEvent{r.source, r.about, false, reason, message, r.w.Now()}.send(r.w)
}

func (r recorder) warn(reason, message string) {
	writeLog(r.w, r.source.Host, model.KubeletLine{Warning: true, Subject: model.RefOf(r.about), Reason: reason, Message: message})
	unsentEvent{r.source, r.about, true, reason, message, r.w.Now()}.send(r.w)
}

// log writes a line that is no event.
func (r recorder) log(reason, message string) {
	writeLog(r.w, r.source.Host, model.KubeletLine{Subject: model.RefOf(r.about), Reason: reason, Message: message})
}

func (p *podWork) podEvents() recorder { return eventsOn(p.w, p.host, p.pod) }

// events records about the i-th container.
func (p *podWork) events(i int) recorder {
	events, list := p.podEvents(), "spec.containers{"
	if p.isInit(i) {
		list = "spec.initContainers{"
	}
	events.source.FieldPath = list + p.spec(i).Name + "}"
	return events
}
