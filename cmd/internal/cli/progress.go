package cli

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"example.com/blindspot/report"
)

const (
	// progressDelay keeps short runs silent.
	progressDelay    = 500 * time.Millisecond
	progressInterval = 100 * time.Millisecond
)

// showProgress returns what counts work on the terminal, which is nil if nobody is
// watching, and what takes the count away again.
func (a *app) showProgress(work string) (update func(done, total int), erase func()) {
	if !isTerminal(a.Err) {
		return nil, func() {}
	}
	line := newProgressLine(a.Err, work)
	return line.update, line.erase
}

// progressLine is one line of a terminal that counts work done. It is safe for concurrent use.
type progressLine struct {
	terminal io.Writer
	work     string

	lock  sync.Mutex
	due   time.Time
	width int
}

func newProgressLine(terminal io.Writer, work string) *progressLine {
	return &progressLine{terminal: terminal, work: work, due: time.Now().Add(progressDelay)}
}

func (p *progressLine) update(done, total int) {
	p.lock.Lock()
	defer p.lock.Unlock()
	if now := time.Now(); now.After(p.due) {
		text := p.work + ": " + report.Number(done) + " of " + report.Number(total)
		p.due, p.width = now.Add(progressInterval), max(p.width, len(text))
		_, _ = fmt.Fprint(p.terminal, "\r", text)
	}
}

func (p *progressLine) erase() {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.width > 0 {
		_, _ = fmt.Fprint(p.terminal, "\r", strings.Repeat(" ", p.width), "\r")
	}
}
