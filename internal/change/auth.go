package change

import "encoding/base64"

// RunnerSettings lets our fetches from server work after a checkout with persist-credentials: false.
func RunnerSettings(server, token string) []Setting {
	settings := []Setting{{Key: "safe.directory", Value: "*"}} // in a container job, another user owns the checkout
	if server != "" && token != "" {
		header := "http." + server + "/.extraheader"
		// The empty value drops a header that the checkout stored. GitHub refuses a request with two.
		settings = append(settings, Setting{Key: header},
			Setting{Key: header, Value: "AUTHORIZATION: basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token))})
	}
	return settings
}
