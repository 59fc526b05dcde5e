package admit

import (
	"cmp"
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
)

// ClusterFile is checked before any decision. It refuses a commit that is read through a different cluster file than
// the one that the record follows, as long as the record's file still exists. That mistake would give one cluster the
// versions of another cluster. If the check passes, the caller binds the record to the commit's file.
func ClusterFile(facts Facts, wanted *decide.Wanted) Result {
	name := wanted.Cluster.Name
	own := facts.Record.Cluster()
	followed := facts.Others.ClusterFiles()
	joinsOthers := own == "" && (len(followed) == 0 || slices.Contains(followed, name))
	if own == name || joinsOthers {
		return Result{}
	}
	files, err := wanted.Repository.ClusterNames()
	if err != nil {
		return Result{Refused: err}
	}
	if own == "" {
		return joinCluster(name, followed, files)
	}
	if !slices.Contains(files, own) {
		return Result{}
	}
	// An approval in git would stay there, and let the next mistake through.
	id := cmp.Or(facts.Record.Installed, facts.Record.Target).Scope.Version.String() + "/" + approval.MoveTo + name
	if facts.Record.Unspent(id, facts.ApprovedInSpec) {
		return Result{}
	}
	move := problem.Run("check --cluster and --context; to move it to "+name+" on purpose", problem.Approve(facts.Name, id))
	return Result{Refused: &problem.Problem{
		Reason: problem.OtherClusterFile, Approval: id, Remedies: []problem.Remedy{move},
		Cause: fmt.Errorf("it follows the cluster file %s, and this is %s", own, name),
	}}
}

// joinCluster checks a new installation in a cluster whose other installations follow different cluster files. It
// refuses if one of those files still exists.
func joinCluster(name string, followed, files []string) Result {
	at := slices.IndexFunc(followed, func(file string) bool { return slices.Contains(files, file) })
	if at < 0 {
		return Result{}
	}
	move := problem.Edit("check --cluster and --context; to move the cluster to " + name + ", list its products there, and approve their move")
	return Result{Refused: &problem.Problem{
		Reason: problem.OtherClusterFile, Remedies: []problem.Remedy{move},
		Cause: fmt.Errorf("the products in this cluster follow the cluster file %s, and this is %s", followed[at], name),
	}}
}
