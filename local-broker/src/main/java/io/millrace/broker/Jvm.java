package io.millrace.broker;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Starts child processes on the Java that runs this one. */
public final class Jvm {
    private Jvm() {}

    public static ProcessBuilder command(
            List<String> options, String classPath, Class<?> main, List<String> arguments) {
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(options);
        command.addAll(List.of("-cp", classPath, main.getName()));
        command.addAll(arguments);
        return new ProcessBuilder(command);
    }
}
