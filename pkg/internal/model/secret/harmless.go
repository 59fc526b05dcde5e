package secret

import (
	"regexp"
	"strings"
)

var (
	// freeText matches the places of an object at which any text may stand, whatever the last key is called.
	freeText = regexp.MustCompile(`^/(data|stringData|binaryData)/|/(env|httpHeaders)/.*/value$|/(args|command|annotations)/`)
	// harmlessPlace matches the fields whose meaning Kubernetes, or a common convention, fixes.
	harmlessPlace = regexp.MustCompile(strings.Join([]string{
		`/(labels|matchLabels|matchExpressions|selector|nodeSelector|affinity|tolerations|topologySpreadConstraints)/`,
		`/(resources/(limits|requests)|securityContext|ports|strategy|updateStrategy|accessModes|hostAliases|dnsConfig)/`,
		`/(hosts|hostnames|dnsNames|externalIPs|loadBalancerSourceRanges|matchNames)/\d+$`,
		`/(name|namespace|generateName|kind|apiVersion|apiGroup|type|image|imageName|imagePullPolicy|host|hostname|commonName)$`,
		`/(secret|claim|volume|service|serviceAccount|scheduler|external|(ingress|storage|priority|runtime|gateway)Class)Name$`,
		`/(mountPath|subPath|sizeLimit|loadBalancerIP|clusterIP|cidr|schedule|timeZone|interval|scrapeTimeout|pathType)$`,
		`/(hostPath|nfs)/path$|/nfs/server$|KeyRef/key$`,
	}, "|"))
	harmlessAnnotation = regexp.MustCompile(`/annotations/(cert-manager\.io/|prometheus\.io/(scrape|port|scheme)$|` +
		`external-dns\.alpha\.kubernetes\.io/|kubernetes\.io/ingress\.class$|eks\.amazonaws\.com/|iam\.gke\.io/|azure\.workload\.identity/)`)
	// plainRoute matches the path of an Ingress, with its place, unless that path could hold a token.
	plainRoute = regexp.MustCompile(`/paths/\d+/path ([a-z]{0,15}(v\d)?([^[:alnum:]]|$))*$`)
	login      = regexp.MustCompile(`:[^/]*@`)
)

// IsHarmless reports whether a value of an object is in a field that holds no secrets, such as an image, a name, a host or
// a selector. The place is as object.Leaves gives it.
func IsHarmless(place, text string) bool {
	isFixed := harmlessPlace.MatchString(place) && !freeText.MatchString(place)
	isFixed = isFixed || plainRoute.MatchString(place+" "+text)
	hasLogin := login.MatchString(strings.Replace(text, "@sha256:", "", 1))
	return (isFixed || harmlessAnnotation.MatchString(place)) && !hasLogin
}
