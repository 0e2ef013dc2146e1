package io.millrace.check;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(
        name = "java -jar millrace-check.jar",
        description = "Says whether an application can run on Millrace. It changes nothing.",
        sortOptions = false,
        exitCodeListHeading = "Exit status:%n",
        exitCodeList = {"0:No blocker.", "1:A blocker.", "2:Something could not be checked."},
        exitCodeOnExecutionException = 2)
public final class Check implements Callable<Integer> {
    @Parameters(
            paramLabel = "FILE",
            description =
                    "The application and its libraries: jars, wars, fat jars, or directories of them or of classes.")
    List<Path> files = List.of();

    @Option(
            names = "--settings",
            paramLabel = "FILE",
            description = "The application's settings, as a properties file. Only with this is a cluster contacted.")
    @Nullable
    Path settings;

    @Option(names = "--input", split = ",", paramLabel = "TOPIC", description = "Topics that it must be able to read.")
    List<String> inputs = List.of();

    @Option(
            names = "--output",
            split = ",",
            paramLabel = "TOPIC",
            description = "Topics that it must be able to write.")
    List<String> outputs = List.of();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    // An @file would turn a file's lines, secrets included, into arguments that errors repeat.
    final CommandLine commandLine = new CommandLine(this).setExpandAtFiles(false);

    public static void main(String[] arguments) {
        // The clients log their settings, and quote those that they cannot parse.
        System.setProperty("slf4j.provider", "org.slf4j.helpers.NOP_FallbackServiceProvider");
        System.setProperty("slf4j.internal.verbosity", "ERROR");
        System.exit(new Check().commandLine.execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        if (settings == null && files.isEmpty()) {
            throw new ParameterException(commandLine, "Name the application's jars, or its --settings, or both.");
        }
        if (settings == null && !(inputs.isEmpty() && outputs.isEmpty())) {
            throw new ParameterException(commandLine, "--input and --output need --settings.");
        }
        var report = new Report(commandLine.getOut());
        if (!files.isEmpty()) {
            JarCheck.run(files, report);
        }
        if (settings != null) {
            ClusterCheck.run(settings, inputs, outputs, report);
        }
        return report.conclude();
    }
}
