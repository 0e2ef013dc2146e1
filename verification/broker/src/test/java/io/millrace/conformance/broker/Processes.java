package io.millrace.conformance.broker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Instances of a scene's application as processes of their own. Register it after the scene, so that it ends first. */
final class Processes implements AfterEachCallback {
    private final Scene scene;
    private final List<Process> started = new ArrayList<>();

    Processes(Scene scene) {
        this.scene = scene;
    }

    /** The main class is given the input topic, the output topic, and then the scene's settings as name=value. */
    Process launch(Class<?> main, String in, String disk, int heapMib) throws IOException {
        return launch(System.getProperty("java.class.path"), main, in, disk, heapMib);
    }

    Process launch(String classPath, Class<?> main, String in, String disk, int heapMib) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                // So that a full collection leaves only what is live.
                "-XX:MarkSweepDeadRatio=0",
                "-XX:+ExitOnOutOfMemoryError",
                "-Xmx" + heapMib + "m",
                // A killed process leaves the native library that it unpacked.
                "-Djava.io.tmpdir=" + Files.createDirectories(scene.disk(disk)),
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                "-cp",
                classPath,
                main.getName(),
                in,
                scene.out));
        scene.properties(disk).forEach((name, value) -> command.add(name + "=" + value));
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .redirectOutput(output(disk).toFile())
                .start();
        started.add(process);
        return process;
    }

    /** What the last process on that disk has printed. */
    String printed(String disk) throws IOException {
        return Files.readString(output(disk));
    }

    private Path output(String disk) {
        return scene.disk(disk).resolve("output");
    }

    /** For the main class. */
    static Properties settingsOf(String[] arguments) {
        Properties settings = new Properties();
        Stream.of(arguments)
                .skip(2)
                .map(setting -> setting.split("=", 2))
                .forEach(setting -> settings.put(setting[0], setting[1]));
        return settings;
    }

    @Override
    public void afterEach(ExtensionContext context) throws InterruptedException {
        for (Process process : started) {
            process.destroyForcibly().waitFor();
        }
    }
}
