package machine

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/kubestep/kubestep/engine/internal/shell"
	"github.com/kubestep/kubestep/engine/model"
)

// verbs are the tools that only the programs of images have.
var verbs map[string]shell.Tool

// The table refers to code that looks things up in it, so it cannot be initialised where it is declared.
func init() {
	verbs = map[string]shell.Tool{
		"@use": use, "@work": work, "@idle": func(*shell.Call) int { return shell.Pending },
		"@serve": serve, "@listen": listen, "@close": closePorts, "@drain": drain, "@ask": ask,
		"@buffer": startBuffer, "@flush": flush, "@ship": ship, "@pi": printPi,
		"@flag": flag, "@tag": tag, "@size": readSize, "@length": checkLength, "@exists": exists, "@changed": changed,
		"@guess": func(c *shell.Call) int { return c.Guess(c.Args[0]) },
		"@assume": func(c *shell.Call) int {
			systemOf(c).note(c.Args[0])
			return 0
		},
	}
}

func failsUnless(holds bool) int {
	if holds {
		return 0
	}
	return 1
}

// use is "@use cpu=MILLICORES memory=SIZE growth=SIZE".
func use(c *shell.Call) int {
	const mostCPU = 1_000_000
	s, valid := systemOf(c), true
	s.changeRole(c.PID(), func(r *role) {
		for _, arg := range c.Args {
			switch name, text, _ := strings.Cut(arg, "="); name {
			case "cpu":
				cpu, err := strconv.ParseUint(strings.TrimSuffix(text, "m"), 10, 32)
				r.cpu, valid = int64(min(cpu, mostCPU)), err == nil
			case "memory":
				r.memory, _ = shell.ParseSize(text) // what is no size takes no memory
			case "growth":
				r.growth, _ = shell.ParseSize(text) // likewise
			}
		}
	})
	s.fresh().keepGrowing(s.w)
	return failsUnless(valid)
}

// work is "@work LENGTH": so much time on a whole core, and longer on less. It looks at its share every second or more.
func work(c *shell.Call) int {
	s := systemOf(c)
	length, _ := shell.ParseLength(c.Args[0]) // the programs give valid ones
	left := length - model.Time(c.Memo.Count)
	if left <= 0 {
		return 0
	}
	slice := min(left, model.Second)
	c.Memo.Count += int64(slice)
	return c.Sleep(s.fresh().slowed(s.w, slice))
}

// listen is "@listen PORT", which fails if the port is taken, or "@listen declared".
func listen(c *shell.Call) int {
	s := systemOf(c)
	if c.Args[0] == "declared" {
		update(s.w, s.id, func(c *Container) {
			c.roles = slices.DeleteFunc(slices.Clone(c.roles), func(r role) bool { return r.pid == unknownProcess })
		})
		s.changeRole(c.PID(), func(r *role) { r.ports, r.guessed = s.declaredPorts(), true })
		return 0
	}
	return failsUnless(s.listen(c.PID(), c.Args[0]))
}

// listen opens a port. A guess never keeps it from that.
func (s *system) listen(pid int, text string) bool {
	port, valid := parsePort(text)
	if _, holder, taken := listener(s.w, s.ip, port); !valid || taken && !holder.guessed {
		s.portTaken = valid
		return false
	}
	s.changeRole(pid, func(r *role) { r.ports = append(slices.Clip(r.ports), port) })
	return true
}

func parsePort(text string) (int32, bool) {
	port, err := strconv.ParseUint(text, 10, 16)
	return int32(port), err == nil && port > 0
}

func closePorts(c *shell.Call) int {
	systemOf(c).changeRole(c.PID(), func(r *role) { r.ports = nil })
	return 0
}

// drain waits for the requests under way.
func drain(c *shell.Call) int {
	s := systemOf(c)
	container, last := s.fresh(), networks.At(s.w, "").LastAnswer(s.w, Server{s.id, s.ID})
	if at := container.roleOf(c.PID()); at >= 0 {
		last = max(last, container.roles[at].answeredBy)
	}
	if last > s.Now() {
		return c.Sleep(last - s.Now())
	}
	return 0
}

// startBuffer is "@buffer RATE": from now on so many writes a second come in.
func startBuffer(c *shell.Call) int {
	s := systemOf(c)
	rate, err := strconv.ParseUint(c.Args[0], 10, 20)
	update(s.w, s.id, func(c *Container) {
		c.buffer = buffer{perSecond: int(rate), since: s.Now(), single: c.buffer.count(s.Now())}
	})
	return failsUnless(err == nil)
}

// flush is "@flush VARIABLE": it empties the buffer, and says how many writes were in it.
func flush(c *shell.Call) int {
	s := systemOf(c)
	c.Set(c.Args[0], strconv.Itoa(s.fresh().buffer.count(s.Now())))
	update(s.w, s.id, func(c *Container) { c.buffer.since, c.buffer.single = s.Now(), 0 })
	return 0
}

// ship prints, for ever, the lines that are added to the files in the container's volumes.
// Its memo has their names, and how much of each it has seen.
func ship(c *shell.Call) int {
	const mostFiles = 32
	s, known := systemOf(c), strings.Split(c.Memo.Text, "\x00")
	var names []string
	var marks []int64
	var out strings.Builder
	for _, m := range s.mounts {
		for key, f := range files.Scan(s.w, m.root+"/") {
			if c.Spend(1); m.projected || len(names) == mostFiles {
				break
			}
			name, seen := m.path+key[len(m.root):], int64(0)
			if at := slices.Index(known, name); at >= 0 && c.Memo.Marks[at] <= f.size() {
				seen = c.Memo.Marks[at]
			}
			whole := f.text[:strings.LastIndexByte(f.text, '\n')+1]
			for line := range strings.Lines(whole[min(max(seen-f.bulk, 0), int64(len(whole))):]) {
				fmt.Fprintf(&out, "%.100s: %s", name, line)
			}
			names, marks = append(names, name), append(marks, f.bulk+int64(len(whole)))
		}
	}
	c.Memo.Text, c.Memo.Marks = strings.Join(names, "\x00"), marks
	c.Print(out.String())
	return c.Watch()
}

// printPi is "@pi DIGITS", by Machin's formula.
func printPi(c *shell.Call) int {
	const spare = 10
	digits, _ := strconv.ParseInt(c.Args[0], 10, 16) // the program has matched it
	ten := func(power int64) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(power), nil) }
	pi := new(big.Int).Mul(big.NewInt(5), ten(spare-1)) // to round
	for _, series := range [][2]int64{{16, 5}, {-4, 239}} {
		power := new(big.Int).Mul(big.NewInt(series[0]), ten(digits-1+spare))
		power.Quo(power, big.NewInt(series[1]))
		for n := int64(1); power.Sign() != 0; n += 2 {
			pi.Add(pi, new(big.Int).Quo(power, big.NewInt(n)))
			power.Quo(power, big.NewInt(-series[1]*series[1]))
		}
	}
	c.Spend(int(digits * digits / 2000))
	text := pi.Quo(pi, ten(spare)).String()
	return c.Print(strings.TrimSuffix(text[:1]+"."+text[1:], ".") + "\n")
}

// flag is "@flag VARIABLE NAME|NAME ARGUMENT...". It fails unless one of the arguments is that option,
// and gives the variable its value. The variable "-" is for an option without one.
func flag(c *shell.Call) int {
	variable, names, args := c.Args[0], strings.Split(c.Args[1], "|"), c.Args[2:]
	for i, arg := range args {
		name, value, joined := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		switch {
		case !strings.HasPrefix(arg, "-"):
			continue
		case slices.Contains(names, name) && !joined && i+1 < len(args):
			value = args[i+1]
		case slices.Contains(names, name):
		case len(arg) > 2 && slices.Contains(names, arg[1:2]):
			value = arg[2:]
		default:
			continue
		}
		return failsUnless(variable == "-" || c.Set(variable, value))
	}
	return 1
}

// tag is "@tag VARIABLE".
func tag(c *shell.Call) int { return failsUnless(c.Set(c.Args[0], systemOf(c).Image.tag)) }

// readSize is "@size VARIABLE SIZE", which gives it in bytes.
func readSize(c *shell.Call) int {
	size, valid := shell.ParseSize(c.Args[1])
	return failsUnless(valid && c.Set(c.Args[0], strconv.FormatInt(size, 10)))
}

// checkLength is "@length VARIABLE", which fails unless that holds a length of time.
func checkLength(c *shell.Call) int {
	_, valid := shell.ParseLength(c.Variable(c.Args[0]))
	return failsUnless(valid)
}

// exists is "@exists PATH", which unlike test has no doubts.
func exists(c *shell.Call) int {
	_, err := systemOf(c).Stat(systemOf(c).absolute(c.Args[0]))
	return failsUnless(err == nil)
}

// changed is "@changed DIRECTORY", which fails unless something has been mounted or written there.
func changed(c *shell.Call) int {
	s, directory := systemOf(c), c.Args[0]
	_, key := s.locate(directory)
	overlaps := func(m mounted) bool { return within(m.path, directory) || within(directory, m.path) }
	return failsUnless(slices.ContainsFunc(s.mounts, overlaps) || len(files.Keys(s.w, key+"/")) > 0)
}
