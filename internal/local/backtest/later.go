package backtest

import (
	"context"
	"slices"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/scorecard"
)

// follow walks from the oldest change to the newest, and returns them with what became of each open finding's lines.
func (b *Backtest) follow(ctx context.Context, changes []Change) []Change {
	changes = slices.Clone(changes)
	var watched []*Finding
	var spans []change.Span
	for i, step := range slices.Backward(b.steps) {
		before := watched
		after, err := b.spansAfter(ctx, step, spans)
		watched, spans = nil, nil
		for n, f := range before {
			switch {
			case err != nil:
				f.lost = true
			case after[n] == change.Span{}:
				f.LaterChangedBy = &changes[i].Commit
			default:
				watched, spans = append(watched, f), append(spans, after[n])
			}
		}
		changes[i].Findings = slices.Clone(changes[i].Findings)
		for n, f := range changes[i].Findings {
			if f.Status == scorecard.Open {
				watched = append(watched, &changes[i].Findings[n])
				spans = append(spans, f.span())
			}
		}
	}
	return changes
}

func (f Finding) span() change.Span {
	return change.Span{Path: f.Path, First: max(f.StartLine, 1), Last: max(f.EndLine, f.StartLine, 1), Vacated: f.Removed}
}

func (b *Backtest) spansAfter(ctx context.Context, step change.Landed, spans []change.Span) ([]change.Span, error) {
	if len(spans) == 0 {
		return nil, nil
	}
	repo, err := change.Open(ctx, b.root)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	return repo.Follow(ctx, step, spans)
}
