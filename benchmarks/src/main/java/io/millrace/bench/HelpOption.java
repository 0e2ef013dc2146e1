package io.millrace.bench;

import picocli.CommandLine.Option;

/** Stands in for picocli's standard options, which would add a {@code --version} that has nothing to print. */
public final class HelpOption {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean requested;
}
