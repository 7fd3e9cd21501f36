package ci

import (
	"context"
	"errors"
	"net/http"
	"sync"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/scorecard"
)

// annotationUpload is a report's annotations on their way to the check.
type annotationUpload struct {
	title string
	left  []annotate.Annotation
	// lost is why some did not arrive.
	lost error
}

// Annotate begins to send a long list of annotations, so that the caller can save the report meanwhile.
// Complete, with the same report, or Fail must follow.
func (p *Publisher) Annotate(ctx context.Context, r *scorecard.Report) {
	s := annotationUpload{title: annotate.Title(r), left: annotate.Annotations(r)} // before the caller's work competes for the processor
	p.waitForUpload = sync.OnceValue(func() annotationUpload {
		if p.started() != nil {
			return s
		}
		return p.send(ctx, s)
	})
	go p.waitForUpload()
}

// send goes on until what is left fits in one request. One that GitHub finds invalid does not stop the others.
func (p *Publisher) send(ctx context.Context, s annotationUpload) annotationUpload {
	for len(s.left) > annotationsPerRequest && ctx.Err() == nil && (s.lost == nil || status(s.lost) == http.StatusUnprocessableEntity) {
		if err := p.check.update(ctx, "", s.title, s.title, s.left[:annotationsPerRequest]); err != nil {
			s.lost = err
		}
		s.left = s.left[annotationsPerRequest:]
	}
	return s
}

// completeCheck sends the last annotations with the verdict. later outlasts ctx.
func (p *Publisher) completeCheck(ctx, later context.Context, r *scorecard.Report, summary func() string) (err error) {
	if p.waitForUpload == nil {
		p.Annotate(ctx, r)
	}
	if err := p.awaitCheck(later); err != nil {
		return err
	}
	s := p.waitForUpload()
	if temporary(p.started()) {
		s = p.send(ctx, s) // the check was created only now
	}
	if errors.Is(s.lost, errExpired) {
		return s.lost
	}
	if last := s.left[:min(len(s.left), annotationsPerRequest)]; ctx.Err() == nil {
		if err = p.check.update(ctx, conclusion(r), s.title, summary(), last); err != nil && len(last) > 0 && !errors.Is(err, errExpired) {
			s.lost, err = err, p.check.update(ctx, conclusion(r), s.title, summary(), nil) // the verdict matters more than its annotations
		}
	}
	if ctx.Err() != nil {
		return p.check.update(later, "cancelled", "Cancelled", summary(), nil)
	}
	return errors.Join(s.lost, err)
}
