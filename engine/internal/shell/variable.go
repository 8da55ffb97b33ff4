package shell

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// variable is unset if it has no values, and an array if it has several.
type variable struct {
	values            []string
	exported, guessed bool
}

func (t *Turn) lookUp(p *process, name string) variable {
	if v, found := p.temporary[name]; found {
		return v
	}
	if v, found := p.variables[name]; found {
		return v
	}
	return t.env[name]
}

func (t *Turn) set(p *process, name string, v variable) error {
	v.exported = v.exported || t.lookUp(p, name).exported
	changed, size := with(p.variables, name, v), 0
	for name, v := range changed {
		size += len(name)
		for _, value := range v.values {
			size += 8 + len(value)
		}
		t.Work += len(v.values) / bytesPerWork
	}
	if t.Work += len(changed) / 8; len(changed) > mostVariables || size > longestText {
		return unmodelled("this much in variables")
	}
	p.variables = changed
	return nil
}

func (t *Turn) separators(p *process) string {
	if v := t.lookUp(p, "IFS"); v.values != nil {
		return first(v.values)
	}
	return " \t\n"
}

// environment lists NAME=value for what is exported, in order.
func (t *Turn) environment(p *process) (entries []string) {
	all := maps.Clone(t.env)
	maps.Copy(all, p.variables)
	maps.Copy(all, p.temporary)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if v := all[name]; v.exported && v.values != nil {
			entries = append(entries, name+"="+first(v.values))
		}
	}
	return entries
}

// parameter is the value of a variable, or of a special or positional parameter.
func (t *Turn) parameter(p *process, name string) variable {
	number := func(n int) variable { return variable{values: []string{strconv.Itoa(n)}} }
	switch name {
	case "?":
		return variable{values: []string{strconv.Itoa(p.status)}, guessed: p.guessed}
	case "$":
		return number(p.shellPID)
	case "!":
		return number(p.latestJob)
	case "#":
		return number(len(p.params) - 1)
	case "@", "*":
		return variable{values: p.params[1:]}
	case "PWD":
		return variable{values: []string{p.directory}}
	case "RANDOM":
		t.draws++
		return number(int(t.system.Choose(t.draws) % (1 << 15)))
	}
	if name[0] < '0' || name[0] > '9' {
		return t.lookUp(p, name)
	}
	if index, err := strconv.Atoi(name); err == nil && index < len(p.params) {
		return variable{values: p.params[index : index+1]}
	}
	return variable{}
}

// assign carries out NAME=value, for good or only for the command that follows.
func (t *Turn) assign(e *expander, a *syntax.Assign, temporary bool) {
	p, own := e.process, t.expander(e.process)
	v, before := variable{}, t.lookUp(p, a.Name.Value)
	switch {
	case a.Index != nil:
		own.fail(unmodelled(a.Name.Value + "[]="))
	case a.Array != nil:
		if v.values = []string{}; a.Append {
			v.values = slices.Clone(before.values)
		}
		for _, element := range a.Array.Elems {
			if element.Value != nil {
				v.values = append(v.values, own.fields([]*syntax.Word{element.Value})...)
			}
		}
	case a.Append:
		v.values = []string{first(before.values) + own.text(a.Value)}
	default:
		v.values = []string{own.text(a.Value)}
	}
	v.guessed, v.exported = own.guessed || a.Append && before.guessed, temporary
	switch {
	case own.err != nil:
		e.fail(own.err)
	case temporary:
		p.temporary = with(p.temporary, a.Name.Value, v)
		t.Work += len(p.temporary) / 8
	default:
		e.fail(t.set(p, a.Name.Value, v))
	}
}

// declare is export, local, readonly and their kin.
func (t *Turn) declare(e *expander, clause *syntax.DeclClause) {
	p := e.process
	for _, a := range clause.Args {
		if a.Name == nil {
			// Options, or words such as those of "export $(cat file)".
			for _, word := range e.fields([]*syntax.Word{a.Value}) {
				if name, value, found := strings.Cut(word, "="); found && name != "" {
					e.fail(t.set(p, name, variable{values: []string{value}, exported: clause.Variant.Value == "export"}))
				}
			}
			continue
		}
		name := a.Name.Value
		if depth := p.innermost(called); clause.Variant.Value == "local" && depth >= 0 {
			if _, saved := p.frames[depth].locals[name]; !saved {
				p.frames[depth].locals = with(p.frames[depth].locals, name, t.lookUp(p, name))
			}
		}
		if !a.Naked {
			t.assign(e, a, false)
		}
		if v := t.lookUp(p, name); clause.Variant.Value == "export" {
			v.exported = true
			e.fail(t.set(p, name, v))
		}
	}
}
