package local

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/council-action/council-action/ci"
	"github.com/council-action/council-action/internal/local/stats"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/text"
)

// UsualPeriod is how far back Stats looks unless it is told.
const UsualPeriod = stats.UsualPeriod

// Survey says whose record to show, as it was typed.
type Survey struct {
	Repositories, Organisations, Logins []string
	Since, Until                        string
}

var organisationForm = regexp.MustCompile(`^\w[\w.-]*$`)

// Stats prints the gate's record as text, markdown, json or csv. It fails only if nothing could be read.
func (t Terminal) Stats(ctx context.Context, s Survey, format string) error {
	period, err := stats.ParsePeriod(s.Since, s.Until, time.Now())
	if err != nil {
		return policy.Usage(err)
	}
	names, err := s.named(ctx)
	if err != nil {
		return err
	}
	reader, err := t.gitHub(s.Logins)
	if err != nil {
		return err
	}
	reading := surveyor{terminal: t, reader: reader, period: period}
	reading.all(ctx, names, s.Organisations)
	if err := reading.failure(ctx); err != nil {
		return err
	}

	result := stats.NewResult(period, reading.read, reading.unread)
	if format == "csv" || format == "json" { // a program reads the output, and a person this
		for _, u := range result.Unread {
			t.Say("Not read: " + u.String())
		}
	}
	switch format {
	case "json":
		return writeJSON(t.Out, result)
	case "csv":
		return result.WriteCSV(t.Out)
	case "markdown":
		return t.write(result.Markdown())
	default:
		return t.write(result.Text())
	}
}

// named returns the repositories that were named, or else origin's.
func (s Survey) named(ctx context.Context) (names []string, _ error) {
	for _, organisation := range s.Organisations {
		if !organisationForm.MatchString(organisation) {
			return nil, policy.Usage(fmt.Errorf("org: %q is not an organisation's name", organisation))
		}
	}
	for _, typed := range s.Repositories {
		name, err := repositoryName(typed)
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	if len(names)+len(s.Organisations) > 0 {
		return names, nil
	}
	name, err := originRepository(ctx)
	if err != nil {
		return nil, policy.Usage(fmt.Errorf("%w: name a repository as OWNER/REPO, or an organisation with --org", err))
	}
	return []string{name}, nil
}

// surveyor reads one repository after another, as GitHub asks of those who make many requests.
type surveyor struct {
	terminal Terminal
	reader   *ci.Reader
	period   stats.Period

	read   []stats.Repository
	unread []stats.Unread
	causes []error
}

func (s *surveyor) all(ctx context.Context, names, organisations []string) {
	for _, organisation := range organisations {
		s.terminal.Say("Listing the repositories of " + organisation)
		found, err := s.reader.Repositories(ctx, organisation)
		if err != nil {
			s.skip(organisation, err)
		}
		names = append(names, slices.Sorted(slices.Values(found))...)
	}
	names = withoutRepeats(names)
	for i, name := range names {
		if ctx.Err() != nil || len(s.read) == 0 && errors.Is(errors.Join(s.causes...), ci.ErrBadToken) {
			return
		}
		s.terminal.Say(fmt.Sprintf("Reading %s (%s of %s)", name, text.Number(i+1), text.Number(len(names))))
		repository, err := stats.Read(ctx, s.reader, name, s.period, s.terminal.Say)
		if err != nil {
			s.skip(name, err)
			continue
		}
		s.read = append(s.read, repository)
	}
}

func (s *surveyor) skip(name string, cause error) {
	s.unread = append(s.unread, stats.Unread{Name: name, Reason: cause.Error()})
	s.causes = append(s.causes, unreadable(name, cause))
}

// failure says why there is nothing to report, if that is so.
func (s *surveyor) failure(ctx context.Context) error {
	if ctx.Err() != nil || len(s.read) > 0 {
		return ctx.Err()
	}
	return errors.Join(s.causes...)
}

// withoutRepeats ignores case, as GitHub does.
func withoutRepeats(names []string) (distinct []string) {
	seen := map[string]bool{}
	for _, name := range names {
		if !seen[strings.ToLower(name)] {
			distinct = append(distinct, name)
		}
		seen[strings.ToLower(name)] = true
	}
	return distinct
}
