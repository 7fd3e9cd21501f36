package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/council-action/council-action/internal/policy"
)

// settingFlag stores a flag's text. The policy package parses it, as it does an input's or a policy key's.
type settingFlag struct {
	policy.Setting
	values policy.Values
}

func (f settingFlag) String() string { return f.values[f.Name] }

func (f settingFlag) Type() string {
	if f.Boolean() {
		return "bool"
	}
	return "string"
}

func (f settingFlag) Set(value string) error {
	if f.List && f.values[f.Name] != "" {
		value = f.values[f.Name] + "\n" + value
	}
	f.values[f.Name] = value
	return nil
}

// addSettings gives cmd a flag for each of the named settings.
func addSettings(cmd *cobra.Command, names string) policy.Values {
	values := policy.Values{}
	cmd.Flags().SortFlags = false
	for _, setting := range policy.All {
		if !slices.Contains(strings.Fields(names), setting.Name) {
			continue
		}
		usage := setting.Usage
		if setting.Choices != nil && !setting.Boolean() {
			usage += ": " + strings.Join(setting.Choices, ", ")
		}
		if setting.Default != "" && setting.Default != "false" && setting.Name != "config" {
			usage += " (default " + setting.Default + ")"
		}
		if flag := cmd.Flags().VarPF(settingFlag{setting, values}, setting.Name, "", usage); setting.Boolean() {
			flag.NoOptDefVal = "true"
		} else if setting.Choices != nil {
			complete(cmd, setting.Name, setting.Choices)
		}
	}
	return values
}

func complete(cmd *cobra.Command, flag string, choices []string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

// joinBooleans lets a boolean flag take its value as the next word, like every other flag and like its input.
func joinBooleans(args []string) []string {
	var joined []string
	for _, arg := range args {
		last := len(joined) - 1
		isValue := strings.EqualFold(arg, "true") || strings.EqualFold(arg, "false")
		if isValue && last >= 0 && slices.ContainsFunc(policy.All, func(s policy.Setting) bool { return s.Boolean() && joined[last] == "--"+s.Name }) {
			joined[last] += "=" + arg
		} else {
			joined = append(joined, arg)
		}
	}
	return joined
}

// addFormat gives cmd the flag --format, whose default is the first of choices.
func addFormat(cmd *cobra.Command, choices ...string) *string {
	format := cmd.Flags().String("format", choices[0], "`form` of the output: "+strings.Join(choices, ", "))
	complete(cmd, "format", choices)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if !slices.Contains(choices, strings.ToLower(*format)) {
			return fmt.Errorf("format: %q is not one of %s", *format, strings.Join(choices, ", "))
		}
		*format = strings.ToLower(*format)
		return nil
	}
	return format
}

// useBaseURLVariable lets OPENAI_BASE_URL stand in for the flag, in each command that has it.
func useBaseURLVariable(cmd *cobra.Command, _ []string) error {
	flag, value := cmd.Flags().Lookup("base-url"), os.Getenv("OPENAI_BASE_URL")
	if flag == nil || strings.TrimSpace(flag.Value.String()) != "" {
		return nil
	}
	if _, err := policy.Resolve(policy.Values{flag.Name: value}); err != nil {
		return fmt.Errorf("OPENAI_BASE_URL stands in for %w", err)
	}
	return flag.Value.Set(value)
}
