package machine

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kubestep/kubestep/engine/internal/shell"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// system is a container as its processes see it, during one turn. Of its Container only the setting is sure to be fresh.
type system struct {
	w *sim.World
	Container
	// exit is the end of process 1.
	exit      *shell.Exit
	portTaken bool
}

// madeUp matches the names that people make up to see a command or a file missing.
var madeUp = regexp.MustCompile(`(?i)\bnope\b|not?[-_/]?(such|found)|(not?|non|doesnt)[-_]?exist`)

func isMadeUp(name string) bool {
	lower := strings.ToLower(name)
	return len(name) < 256 && (strings.Contains(lower, "no") || strings.Contains(lower, "nt")) && madeUp.MatchString(name)
}

func systemOf(c *shell.Call) *system { return c.System().(*system) }

func (s *system) fresh() Container { return containers.At(s.w, s.id) }

func (s *system) Now() model.Time { return s.w.Now() }

func (s *system) Choose(n int) uint64 { return s.w.Choose("random", s.ID, sim.Number(n)) }

func (s *system) Find(command string) shell.Command {
	name, image := path.Base(command), s.Image.profile
	if strings.HasPrefix(name, "@") {
		return shell.Command{Tool: verbs[name], Missing: true}
	}
	// A command line that was not split into words, as in command: ["sleep 100"], names no file.
	if strings.ContainsAny(command, " \t\n") {
		return shell.Command{Missing: true}
	}
	if program := image.programs[name]; program != nil {
		return shell.Command{Program: program}
	}
	// The variants on Alpine have other tools than their image's usual one.
	lacks := slices.Contains(image.Missing, name) && !strings.Contains(s.Image.tag, "alpine")
	if image.Bare || lacks && !s.fresh().installed || isMadeUp(command) {
		return shell.Command{Missing: true}
	}
	if image == unknownImage {
		return shell.Command{Tool: clients[name]}
	}
	return shell.Command{Program: unknownImage.programs[name], Tool: clients[name]}
}

func (s *system) StandIn() *shell.Program {
	if s.launch.Finishes && len(s.launch.Ports) == 0 {
		return unknownImage.programs["@task"]
	}
	return unknownImage.programs["@server"]
}

func (s *system) Emit(name string, fd int, text string) {
	if name != shell.MainJob {
		emit(s.w, name, fd, text)
		return
	}
	s.log(s.w, text)
	for _, open := range s.fresh().jobs {
		if jobs.At(s.w, open).attached {
			emit(s.w, open, fd, text)
		}
	}
}

// Assume says what is guessed at: each time to a session, and otherwise as note does.
func (s *system) Assume(job, what string) {
	isFile := strings.HasPrefix(what, "/")
	if isSession(job) {
		emit(s.w, job, 2, notice(brief(what)))
	} else {
		s.note(what)
	}
	if isFile {
		return
	}
	// What is not modelled may install any tool, write any file, and be what serves the container's ports.
	update(s.w, s.id, func(c *Container) {
		if c.installed = true; !c.guessing && !isSession(job) {
			c.guessing = true
			c.doubtVolumes(s.w)
		}
	})
	if job == shell.MainJob {
		s.changeRole(unknownProcess, func(r *role) { r.ports, r.guessed = s.declaredPorts(), true })
	}
}

// note says once, in the log and on the Pod, that something is guessed at.
func (s *system) note(what string) {
	const mostNoted = 16
	if what, noted := brief(what), s.fresh().assumed; len(noted) < mostNoted && !slices.Contains(noted, what) {
		update(s.w, s.id, func(c *Container) { c.assumed = append(slices.Clip(noted), what) })
		s.Emit(shell.MainJob, 2, notice(what))
	}
}

func brief(what string) string {
	return fmt.Sprintf("%.120s", strings.Join(strings.Fields(what[:min(len(what), 500)]), " "))
}

func notice(what string) string {
	return "kubestep: " + what + " is not modelled, and is assumed to work\n"
}

func (s *system) declaredPorts() []int32 {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.launch.Ports, s.Image.profile.Ports))))
}

func (s *system) Hold(pid int, bytes int64) { s.changeRole(pid, func(r *role) { r.memory = bytes }) }

func (s *system) Exited(exit shell.Exit) {
	if c := s.fresh(); c.roleOf(exit.PID) >= 0 {
		c.roles = slices.DeleteFunc(slices.Clone(c.roles), func(r role) bool { return r.pid == exit.PID })
		c.store(s.w)
	}
	switch {
	case !exit.Leader:
	case exit.Job == shell.MainJob:
		s.exit = &exit
	// A health tool that is not modelled would get no answer from a process that does not run.
	case exit.Guessed && !isSession(exit.Job) && s.hangs(s.w):
		if j, found := jobs.Get(s.w, exit.Job); found {
			j.held = true
			jobs.Set(s.w, exit.Job, j)
		}
	default:
		endJob(s.w, exit.Job, int32(exit.Code))
	}
}
