package access

import (
	"slices"

	"github.com/nats-io/jwt/v2"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/schema"
)

// services is all that the collectors' account can reach in the centre's.
var services = []struct {
	name    string
	subject jwt.Subject
}{{"events", schema.AllSubjects}, {"join", bus.AllJoinSubjects}, {"policy", bus.AllPolicySubjects}}

// exportServices adds the exports that an account lacks, and reports whether
// there were any. So do importServices and admitDesk.
func exportServices(account *jwt.AccountClaims) (changed bool) {
	for _, service := range services {
		if !account.Exports.HasExportContainingSubject(service.subject) {
			account.Exports.Add(&jwt.Export{Name: service.name, Subject: service.subject, Type: jwt.Service})
			changed = true
		}
	}
	return changed
}

func importServices(account *jwt.AccountClaims, from string) (changed bool) {
	for _, service := range services {
		if !imports(account, service.subject) {
			account.Imports.Add(&jwt.Import{Name: service.name, Subject: service.subject, Account: from, Type: jwt.Service})
			changed = true
		}
	}
	return changed
}

func imports(account *jwt.AccountClaims, subject jwt.Subject) bool {
	return slices.ContainsFunc(account.Imports, func(i *jwt.Import) bool { return i.Subject == subject })
}

// admitDesk lets a key sign users, who get the rights of the collector that they
// are named after.
func admitDesk(account *jwt.AccountClaims, key string) (changed bool) {
	if account.SigningKeys.Contains(key) {
		return false
	}
	scope := jwt.NewUserScope()
	scope.Key, scope.Role = key, "collector"
	scope.Template.Permissions = collectorRights("{{name()}}")
	// NATS pastes a name in as it is, so a user named * would be every collector
	// at once. This denies such a user everything, and a proper id nothing.
	const wildcardNames = "{{name()}}.{{name()}}.>"
	scope.Template.Pub.Deny.Add(wildcardNames)
	scope.Template.Sub.Deny.Add(wildcardNames)
	scope.Template.Subs = maxSubscriptions
	scope.Template.AllowedConnectionTypes.Add(jwt.ConnectionTypeStandard)
	if account.SigningKeys == nil {
		account.SigningKeys = jwt.SigningKeys{}
	}
	account.SigningKeys.AddScopedSigner(scope)
	return true
}

func collectorRights(id string) jwt.Permissions {
	return jwt.Permissions{
		Pub: jwt.Permission{Allow: []string{schema.Subject(id), bus.PolicySubject(id)}},
		Sub: jwt.Permission{Allow: []string{bus.InboxPrefix(id) + ".>"}},
	}
}

func tokenRights(invite string) jwt.Permissions {
	return jwt.Permissions{
		Pub: jwt.Permission{Allow: []string{bus.JoinSubject(invite)}},
		Sub: jwt.Permission{Allow: []string{bus.JoinInboxPrefix(invite) + ".*"}},
	}
}
