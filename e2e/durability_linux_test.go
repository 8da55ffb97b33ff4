package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// limitFiles stands for a full disk: no file of the program can grow past a size. It returns the way to make room.
func (p *program) limitFiles(size int64) (lift func()) {
	var before unix.Rlimit
	pid := p.process.Process.Pid
	require.NoError(p.t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &before))
	require.NoError(p.t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: uint64(size), Max: before.Max}, nil))
	return func() { require.NoError(p.t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &before, nil)) }
}

func TestAFullDiskRefusesCommandsAndLosesNothing(t *testing.T) {
	server := start(t)
	l := newLearner(t, playwright.BrowserNewContextOptions{Locale: new("zh-CN")})
	l.begin(server, "node-dies")
	l.post("commands", `{"fault": "power-off", "target": "node/node-3"}`)
	s := newScribe(t, server)

	log, err := os.Stat(filepath.Join(server.data, "kubestep.db-wal"))
	require.NoError(t, err)
	server.limitFiles(log.Size() + 100_000)
	for n := 0; err == nil && n < 100; n++ {
		err = s.write(fmt.Sprint(n))
	}
	require.ErrorContains(t, err, `507: {"error":"the server could not save this, so nothing was changed: its disk is full`)
	require.NotEmpty(t, s.written)
	assert.ElementsMatch(t, s.written, s.stored(t))

	server.restart(os.Kill)
	assert.ElementsMatch(t, s.written, s.stored(t))
	l.open(l.page.URL())
	makeRoom := server.limitFiles(1)
	l.click("#cure-all")
	l.sees("#toast", "磁盘已满.*没有做任何更改")
	l.counts("#faults .fault", 1)
	l.press("单步")
	l.sees("#toast", "没能记下这个位置")

	l.open(l.page.URL())
	l.share()
	l.sees("#share-problem", "磁盘已满.*场景文件")
	assert.Contains(t, l.value("#link-long"), "/open#z.")
	_, file := l.download()
	assert.Contains(t, file, "fault: power-off")
	l.key("Escape")

	makeRoom()
	require.NoError(t, s.write("with-room"))
	l.causing(func() { l.click("#cure-all") })
	l.counts("#faults .fault", 0)
	server.restart(os.Kill)
	assert.ElementsMatch(t, s.written, s.stored(t))
}
