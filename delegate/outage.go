package delegate

import "sync"

const outageAfter = 3

// outages notices a model that fails every call alike. Each is counted apart,
// since one that does not exist says nothing about the others.
type outages struct {
	mu      sync.Mutex
	byModel map[string]streak
}

func newOutages() *outages { return &outages{byModel: map[string]streak{}} }

type streak struct {
	length int
	last   *fault
}

func (o *outages) note(model string, f *fault) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if f == nil || !f.recurs {
		delete(o.byModel, model)
		return
	}
	o.byModel[model] = streak{o.byModel[model].length + 1, f}
}

// current returns the failure that a call to model would end in, if that is known.
func (o *outages) current(model string) *fault {
	o.mu.Lock()
	defer o.mu.Unlock()
	if s := o.byModel[model]; s.length >= outageAfter {
		return s.last
	}
	return nil
}
