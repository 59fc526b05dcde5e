package status

import (
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
)

// Report is the state of one installation. Its JSON form is the output of the status command.
type Report struct {
	Name      string           `json:"name"`
	Product   string           `json:"product"`
	Version   string           `json:"version"`
	Target    string           `json:"target"`
	Phase     api.Phase        `json:"phase"`
	Message   string           `json:"message"`
	Since     time.Time        `json:"since,omitzero"`
	Commit    string           `json:"commit,omitempty"`
	Path      []string         `json:"path,omitempty"`
	Steps     []string         `json:"steps,omitempty"`
	Units     []api.UnitStatus `json:"units,omitempty"`
	Approvals []string         `json:"approvals,omitempty"`
	Warnings  []string         `json:"warnings,omitempty"`
	// Given, WaitingFor, Until and Degraded are as in the Installation's status.
	Given      []string  `json:"given,omitempty"`
	WaitingFor string    `json:"waitingFor,omitempty"`
	Until      time.Time `json:"until,omitzero"`
	Degraded   bool      `json:"degraded,omitempty"`
	// InHop is set while a hop is under way.
	InHop bool `json:"inHop,omitempty"`
	// UnitCount counts the units, with any that Units leaves out.
	UnitCount int `json:"unitCount,omitempty"`
	// Remedies has the commands that approve, retry or resume the installation, where one of them would help.
	Remedies []api.Remedy `json:"remedies,omitempty"`
	// Cluster is the name of the cluster file that the installation follows.
	Cluster string `json:"-"`
	// LookedAt is when an agent last looked after the cluster. It is zero if apply looks after the cluster.
	LookedAt time.Time `json:"lookedAt,omitzero"`
}

// ReportOf returns what a stored Installation says.
func ReportOf(installation *api.Installation) Report {
	s := installation.Status
	r := Report{
		Name: installation.Name, Product: installation.Spec.Product, Version: s.Version, Target: s.Target, Phase: s.Phase,
		Message: s.Message, Commit: s.Commit, Path: s.Path, Steps: s.Steps, Units: s.Units, Approvals: s.Approvals, Warnings: s.Warnings,
		Given: s.Given, Degraded: s.Degraded, InHop: s.InHop, UnitCount: s.UnitCount,
		Remedies: problem.Steering(installation.Name, s.Remedies), Cluster: s.Cluster,
	}
	if s.Phase != "" && s.ObservedGeneration < installation.Generation {
		for _, line := range installation.Spec.Approved {
			r.Given = append(slices.Clip(r.Given), approval.Line(line).ID())
		}
		r.Given = slices.Compact(slices.Sorted(slices.Values(r.Given)))
		r.Warnings = append(slices.Clone(r.Warnings),
			"the last approve, pause, resume or retry has not been seen yet by an agent or apply")
	}
	if s.Since != nil {
		r.Since = s.Since.Time
	}
	r.WaitingFor = s.WaitingFor
	if s.Until != nil {
		r.Until = s.Until.Time
	}
	return r
}

// Looked adds the time when the cluster was last looked after, and a warning about that time. The warning may be "".
func (r Report) Looked(at time.Time, warning string) Report {
	r.LookedAt = at
	if warning != "" {
		r.Warnings = append(slices.Clone(r.Warnings), warning)
	}
	return r
}

// At returns the report with every command in it naming the cluster.
func (r Report) At(address problem.Address) Report {
	if len(r.Remedies) == 0 {
		return r
	}
	r.Message = address.Text(r.Message, r.Name, r.Remedies)
	r.Units = slices.Clone(r.Units)
	for i, unit := range r.Units {
		r.Units[i].Message = address.Text(unit.Message, r.Name, r.Remedies)
	}
	r.Warnings = slices.Clone(r.Warnings)
	for i, warning := range r.Warnings {
		r.Warnings[i] = address.Text(warning, r.Name, r.Remedies)
	}
	r.Remedies = slices.Clone(r.Remedies)
	for i, remedy := range r.Remedies {
		r.Remedies[i].Command = address.Command(remedy.Command)
	}
	return r
}
