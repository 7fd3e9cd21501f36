package secrets

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/council-action/council-action/internal/testkit/rig"
)

var (
	stripe  = "sk_" + "live_" + rig.Letters("stripe", 32)
	aws     = "AK" + "IA" + strings.NewReplacer("0", "Q", "1", "W", "8", "Z", "9", "J").Replace(strings.ToUpper(rig.Letters("aws", 16)))
	sha     = hex.EncodeToString([]byte(rig.Noise("sha", 20)))
	opaque  = rig.Letters("opaque", 40)
	key     = rig.PrivateKey("key")
	cut     = strings.Split(key, "-----END")[0]
	picture = rig.Base64(rig.Noise("picture", 600))
	secret  = "kind: " + "Secret\n"
)

func curl(value string) string {
	return `curl -H "Authorization: ` + `Bearer ` + value + `" https://shop.example/orders`
}

func kinds(leaks []Leak) (all []Kind) {
	for _, l := range leaks {
		all = append(all, l.Kind)
	}
	return all
}

func TestALookAlikeIsNotIssuedAndHidesNothingBesideIt(t *testing.T) {
	type file struct{ path, text string }
	for name, c := range map[string]struct {
		file
		want []Kind
	}{
		"placeholder in a header":      {file{"a.md", curl("PASTE_YOUR_TOKEN_HERE")}, nil},
		"placeholder in lower case":    {file{"a.md", curl("your-api-key")}, nil},
		"placeholder with a mark":      {file{"a.md", "sk_" + "live_YourSecretKeyGoesHere"}, nil},
		"placeholder in words":         {file{"a.md", "glp" + "at-put-your-gitlab-token"}, nil},
		"counting by turns":            {file{"a.md", "gh" + "p_a1b2c3d4e5f6g7h8i9j0k1l2m3n4o5p6q7r8"}, nil},
		"a stretch repeated":           {file{"a.md", "gh" + "p_" + strings.Repeat("Xq7Lm2", 6)}, nil},
		"a keyboard":                   {file{"a.md", "gh" + "p_qwertyuiopasdfghjklzxcvbnm1234567890"}, nil},
		"a manual's UUID":              {file{"a.env", "SNYK_TOKEN=123e4567-" + "e89b-12d3-a456-426614174000"}, nil},
		"a sentence with a mark":       {file{"a.md", "gh" + "p_ThisIsNotARealTokenJustForUnitTests1"}, []Kind{Suspect}},
		"a name with a mark":           {file{"a.py", "hf" + "_loadPretrainedTokenizerFromTheHubs = 1"}, []Kind{Suspect}},
		"a setting with a mark":        {file{"a.yml", "sk_" + "prod_configuration: 1"}, []Kind{Suspect}},
		"code between a key's lines":   {file{"a.go", rig.Armour("readTheEncodedPrivateKeyFromTheConfigurationFile(defaultLocationOnThisMachine)\n")}, []Kind{Suspect}},
		"start of a key, crossed out":  {file{"a.md", rig.Armour("MII" + picture[:29] + strings.Repeat("X", 32) + "\n")}, []Kind{Suspect}},
		"key of a cache":               {file{"a.yml", "datadog_cache_key: " + sha}, []Kind{Suspect}},
		"key for searches":             {file{"a.env", "ALGOLIA_API_KEY=" + sha[:32]}, []Kind{Public}},
		"mail address after a port":    {file{"a.csv", "http://db:8080,ann@shop.example"}, nil},
		"named reference in a URL":     {file{"a.py", "mysql://app:%(pw)s@db amqp://a:$(MQ_PW)@mq"}, nil},
		"signs in a URL's password":    {file{"a.env", "postgres://app:" + opaque[:6] + "#(,;" + opaque[6:9] + "@db/app"}, []Kind{Password}},
		"mail address as a URL's user": {file{"a.py", "smtp://ann@shop.example:" + opaque[:12] + "@{host}"}, []Kind{Password}},
		"counting":                     {file{"a.md", "gh" + "p_1234567890abcdef1234567890abcdef1234"}, nil},
		"zeros":                        {file{"a.md", "https://hooks.slack" + ".com/services/T00000000/B00000000/" + strings.Repeat("X", 24)}, nil},
		"a manual's token":             {file{"a.md", "sk_" + "test_4eC39HqLyjWDarjtT1zdp7dc"}, nil},
		"template of a key":            {file{"a.env", rig.Armour("YOUR_KEY\n")}, nil},
		"long template of a key":       {file{"a.env", rig.Armour(rig.Wrap(strings.Repeat("X", 300), 64))}, nil},
		"key from a variable":          {file{"a.go", rig.Armour("{{ .Values.tls.privateKey | b64dec | trimPrefix \"a\" | trimSuffix \"b\" | indent 4 }}\n")}, nil},
		"start of a key":               {file{"a.md", rig.Armour("MII" + picture[:61] + "\n...\n")}, []Kind{Suspect}},
		"reference in a URL":           {file{"a.env", "postgres://app:$DB_PASSWORD@db/app mysql://app:%s@db amqp://a:${P}@mq"}, nil},
		"default in a URL":             {file{"a.env", "postgres://postgres:postgres@db redis://user:password@cache"}, nil},
		"image by digest":              {file{"a.yml", "uses: docker://alpine:3.20@sha256:" + sha}, nil},
		"reference in NuGet":           {file{"nuget.config", `<add key="ClearText` + `Password" value="$(FeedToken)" />`}, nil},
		"name in a Secret":             {file{"a.yaml", secret + "data:\n  fromVault: databaseadmins\n"}, nil},
		"placeholder in a Secret":      {file{"a.yaml", secret + "data:\n  pw: " + rig.Base64("changeme") + "\n"}, nil},
		"hash in a name":               {file{"a.txt", "TASK" + sha[:32]}, nil},
		"password in a Secret":         {file{"a.yaml", secret + "data:\n  pw: " + rig.Base64(opaque[:14]) + "\n"}, []Kind{Suspect}},
		"commit near a word":           {file{"a.md", "Sourcegraph found " + sha + " for us."}, []Kind{Suspect}},
		"checksum after a word":        {file{"a.yml", "datadog_agent_sha: " + sha}, []Kind{Suspect}},
		"name after a word":            {file{"a.js", "twitterToken = readOauth2TokenFromConfig;"}, []Kind{Suspect}},
		"field that fits":              {file{"a.go", "limit = s." + "Http2MaxStreamsPerClient;"}, []Kind{Suspect}},
		"unknown token in a header":    {file{"a.sh", curl(opaque)}, []Kind{Suspect}},
		"web token":                    {file{"a.js", "'ey" + opaque + ".ey" + opaque + "." + opaque + "'"}, []Kind{Suspect}},
		"browser's key":                {file{"a.html", "<script src='/maps?key=AI" + "za" + opaque[:35] + "&v=3'>"}, []Kind{Public}},
		"client's id":                  {file{"a.js", "discord_client_id = '804417" + "293561092738'"}, []Kind{Public}},
		"signed link":                  {file{"a.md", "https://b.example/a?X-Amz-Credential=" + aws + "%2F20240101"}, []Kind{Public}},
		"password in a URL":            {file{"a.env", "postgres://app:" + opaque[:12] + "@db/app"}, []Kind{Password}},
		"vendored key":                 {file{"vendor/x/testdata/server.pem", key}, []Kind{Vendored}},
		"vendored key by its name":     {file{"third_party/x/certs.go", "var testKey = `" + key + "`"}, []Kind{Vendored}},
		"letters in an image":          {file{"a.css", "url(data:image/png;base64," + picture + "+" + aws + "/" + picture + ")"}, []Kind{Chance}},
		"letters in wrapped base64":    {file{"a.crt", rig.Wrap(picture[:128]+"EA"+"AA"+rig.Letters("line", 60)+picture, 64)}, []Kind{Chance}},
		"letters in URL-safe base64":   {file{"a.json", toURL64.Replace(picture) + token + toURL64.Replace(picture)}, []Kind{Chance}},
	} {
		if got := kinds(Default().Find(c.path, c.text)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
		if c.want != nil && !strings.Contains(Default().MaskFile(c.path, c.text), Masked) {
			t.Errorf("%s is not masked", name)
		}
		for _, real := range []string{"gh" + "p_" + rig.Letters("beside", 36), rig.PrivateKey("beside")} {
			path := strings.Replace(c.path, "testdata", "deploy", 1)
			if got := kinds(Default().Find(path, c.text+"\n"+real)); len(got) != len(c.want)+1 || got[len(c.want)] != Issued {
				t.Errorf("%s, then %.10s: got %v", name, real, got)
			}
		}
	}
}

func TestADisguiseDoesNotExcuseACredential(t *testing.T) {
	for name, c := range map[string][2]string{
		"in a header":               {"a.md", curl(token)},
		"in a URL":                  {"a.sh", "git clone https://bot:" + token + "@git.example/a"},
		"called an example":         {"examples/test.md", "example_placeholder = '" + stripe + "EXAMPLEyourkeyhere00000000000000000000'"},
		"with a stop word":          {"a.py", stripe + "false"},
		"as an argument":            {"a.txt", "connect(" + stripe + ")"},
		"in a long path":            {"a.md", "https://files.example/some/very/long/path/of/ordinary/words/and/more/" + sha + "/" + aws + "/x"},
		"after its other half":      {"a.txt", opaque + "/" + aws},
		"in standard base64":        {"a.css", picture + token + picture},
		"on a line after base64":    {"a.txt", rig.Wrap(picture[:128], 64) + aws},
		"vendored, but no test":     {"vendor/latest/client.go", "// test\n" + token},
		"vendored key, but no test": {"vendor/deploy.pem", key},
		"a test, but not vendored":  {"testdata/server.pem", key},
		"a key with an ellipsis":    {"a.md", rig.Armour(rig.Wrap("MII"+picture, 64) + "...\n")},
		"a short key":               {"a.pem", rig.Armour(picture[:64] + "\n")},
		"named with its issuer":     {"a.env", "DATADOG_API_KEY=" + sha},
		"its issuer's key":          {"a.env", "DATADOG_KEY=" + sha},
		"named for a stage":         {"a.env", "DATADOG_API_KEY_PROD=" + sha},
		"named as a login":          {"a.properties", "sonar.login=" + sha},
		"an administrator's key":    {"a.env", "ALGOLIA_ADMIN_KEY=" + sha[:32]},
		"after a name":              {"a.txt", "TWILIO_S" + "K" + sha[:32]},
		"as curl's user":            {"a.sh", "curl https://pay.example -u " + stripe + ":"},
		"in a table":                {"a.md", "|" + stripe + "|"},
		"a key with no last line":   {"a.pem", cut},
		"a key with a dash lost":    {"a.pem", strings.Replace(rig.Armour(picture[:64]+"\n"), "-----END", "----END", 1)},
		"a key with a rule in it":   {"a.py", strings.Replace(key, "\n", "\n# ---------- body\n", 1)},
		"marked by its issuer":      {"a.md", "Sourcegraph: sg" + "p_" + sha},
	} {
		if got := kinds(Default().Find(c[0], c[1])); !slices.Equal(got, []Kind{Issued}) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func quote(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted)
}

var encodings = map[string]func(string) string{
	"base64":   rig.Base64,
	"URL-safe": func(s string) string { return base64.URLEncoding.EncodeToString([]byte(s)) },
	"wrapped":  func(s string) string { return "|\n  " + strings.ReplaceAll(rig.Wrap(rig.Base64(s), 76), "\n", "\n  ") },
	"hex":      func(s string) string { return hex.EncodeToString([]byte(s)) },
	"JSON":     quote,
	"PHP JSON": func(s string) string { return strings.ReplaceAll(quote(s), "/", `\/`) },
	".NET":     func(s string) string { return strings.NewReplacer("+", `\u002B`, `\"`, `\u0022`).Replace(quote(s)) },
	"percent":  url.PathEscape,
	"HTML":     strings.NewReplacer(`"`, "&quot;").Replace,
	"colours":  func(s string) string { return strings.ReplaceAll(quote(s), `\"`, `\u001b[0;32m`) },
}

func TestAnEncodedCredentialIsThePlainOne(t *testing.T) {
	for _, plain := range []string{`a1 = connect("` + stripe + `", "??>>~~")`, "id:\t\"" + aws + "\"\n", key} {
		want := Default().Find("a", plain)[0]
		for _, outer := range []string{"", "base64", "JSON"} {
			for name, encode := range encodings {
				encoded := encode(plain)
				if outer != "" {
					encoded = encodings[outer](encoded)
				}
				text := "first\nvalue: " + encoded + "\n# last\n"
				leaks := Default().Find("a", text)
				if len(leaks) != 1 || leaks[0].Value != want.Value || leaks[0].Kind != Issued || leaks[0].StartLine < 2 || leaks[0].StartLine > 3 {
					t.Errorf("%s in %s %s: found %d, %v", want.Rule, name, outer, len(leaks), kinds(leaks))
					continue
				}
				masked := NewMasker(Spellings(leaks)...).Mask(text + plain)
				if Default().Find("a", masked) != nil || strings.Contains(masked, want.Value[5:20]) || strings.Contains(masked, want.Value[len(want.Value)-12:]) {
					t.Errorf("%s in %s %s is not masked: %s", want.Rule, name, outer, masked)
				}
				if strings.Count(masked, "\n") != strings.Count(text+plain, "\n") || !strings.HasPrefix(masked, "first\nvalue: ") || !strings.Contains(masked, "\n# last\n") {
					t.Errorf("%s in %s %s: the mask took too much: %s", want.Rule, name, outer, masked)
				}
			}
		}
	}
}

func TestEncodedTextNeedNotBeASCII(t *testing.T) {
	line := "DEPLOY=" + token + "\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(line)
	rig.Must(t, err)
	for saved, plain := range map[string]string{
		"an accent after": line + "# Café\n", "an accent before": "# Für später\n" + line, "Japanese": "# 本番環境の設定です\n" + line,
		"an emoji cut by the first look": "# Deploys🚀 here\n" + line, "Latin-1": "# F\xfcr sp\xe4ter\n" + line,
		"a byte order mark": "\ufeff" + line, "UTF-16": wide,
	} {
		for _, name := range []string{"base64", "URL-safe", "wrapped", "hex"} {
			text := "first\nenv: " + encodings[name](plain) + "\n# last\n"
			leaks := Default().Find("a.yaml", text)
			if len(leaks) != 1 || leaks[0].Value != token || leaks[0].Kind != Issued {
				t.Errorf("%s in %s: got %v", saved, name, kinds(leaks))
			} else if rest := strings.NewReplacer(Masked, "", "|", "", "=", "").Replace(NewMasker(Spellings(leaks)...).Mask(text)); len(rest) > len("first env: # last")+20 {
				t.Errorf("%s in %s is not masked: %s", saved, name, rest)
			}
		}
	}
}

func TestBase64NeedsNoDigit(t *testing.T) {
	encoded := rig.Base64("AK" + "IA" + "KVAITFZRDGWEBNHY")
	if got := kinds(Default().Find("a", encoded)); strings.ContainsAny(encoded, "0123456789+/") || !slices.Equal(got, []Kind{Issued}) {
		t.Errorf("%s: got %v", encoded, got)
	}
}

func TestOneStretchOfBase64CanHoldTwoCredentials(t *testing.T) {
	other := "gh" + "p_" + opaque[:36]
	leaks := Default().Find("a.yaml", secret+"data:\n  env: "+rig.Base64(token+"\n"+other+"\n")+"\n")
	if !slices.Equal(kinds(leaks), []Kind{Issued, Issued}) || leaks[0].Value == leaks[1].Value || leaks[0].Outer.Rule != kubernetesRule {
		t.Errorf("got %+v", leaks)
	}
}

func TestAMaskTakesTheCredentialAndNoMore(t *testing.T) {
	for text, want := range map[string]string{
		aws + "," + opaque + "," + sha:       "[REDACTED],[REDACTED]," + sha,
		"Use " + stripe + ".\nNot " + stripe: "Use [REDACTED].\nNot [REDACTED]",
		cut + rig.PrivateKey("next"):         strings.TrimSuffix(Default().Mask(key), key[len(cut):]) + Default().Mask(key),
	} {
		if got := Default().Mask(text); got != want {
			t.Errorf("got %s", got)
		}
	}
}

func TestAWeakPasswordIsMaskedOnlyInItsURL(t *testing.T) {
	got := Default().Mask("redis://:winter@cache and the winter sale; https://" + token + ":x-oauth-basic@git.example")
	if want := "redis://:[REDACTED]@cache and the winter sale; https://[REDACTED]:[REDACTED]@git.example"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestAValueIsFoundWholeWhereverItStandsFromItsKeyword(t *testing.T) {
	long, filler := rig.Letters("long", 3*reach), strings.Repeat("x; ", reach)
	for text, want := range map[string]string{
		"a\nİİ API_KEY =\n\n  '" + opaque + "'\nb":        "a\nİİ API_KEY =\n\n  '[REDACTED]'\nb",
		filler + "secret='" + long + "==';" + filler:      filler + "secret='[REDACTED]';" + filler,
		"import { key } from 'a'\nkey = '" + opaque + "'": "import { key } from 'a'\nkey = '[REDACTED]'",
		"secret =\n" + filler + "\n\n" + opaque + " key":  "",
	} {
		if got := Default().Mask(text); got != cmp.Or(want, text) {
			t.Errorf("got %q", got)
		}
	}
}

func TestRandomTokensAreNoPlaceholders(t *testing.T) {
	for n := range 5000 {
		if value := "AK" + "IA" + strings.ToUpper(rig.Letters(fmt.Sprint(n), 16)); placeholder(value, []string{"akia"}, false) {
			t.Errorf("%s", value)
		}
		if value := "glp" + "at-" + rig.Letters(fmt.Sprint(n), 20); placeholder(value, []string{"glpat-"}, false) || inWords(value) {
			t.Errorf("%s", value)
		}
	}
}

func TestAnyTextKeepsItsLinesAndLosesItsToken(t *testing.T) {
	scraps := []string{
		"\n", "\r\n", " ", `\`, `\n`, `\"`, `"`, "%", "%3D", "&", "&quot;", "=", "é", "\xff", "\x00", "://a:", "@b", "data:\n a: ", secret, "password = ",
		"curl -u ", opaque, aws, stripe, key, key[:100], key[100:], rig.Base64(key), rig.Base64(stripe), quote(key), picture, `\u001b[0m`, strings.Repeat(". ", reach),
	}
	random := rand.New(rand.NewPCG(1, 1))
	side := func() (s string) {
		for range random.IntN(9) {
			s += scraps[random.IntN(len(scraps))]
		}
		return s
	}
	for range 200 {
		text := side() + " " + token + " " + side()
		masked := Default().MaskFile("a.yaml", text)
		if strings.Contains(masked, token[4:]) || strings.Count(masked, "\n") != strings.Count(text, "\n") {
			t.Fatalf("got %q", masked)
		}
	}
}

func BenchmarkFind(b *testing.B) {
	for name, text := range map[string]string{
		"code":     strings.Repeat(rig.Lines("token", 30)+"  log(\"a\\tb \\\"%s\\\"\", someRatherLongName);\n", 200),
		"notebook": strings.Repeat(`    "frame = load(\"sales.csv\", key=\"region\")\n",`+"\n"+`    "frame.plot()\n",`+"\n", 3000),
		"image":    rig.Base64(rig.Noise("image", 200_000)),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Default().Find("a", text)
			}
		})
	}
}
