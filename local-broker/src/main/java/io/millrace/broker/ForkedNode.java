package io.millrace.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * A broker in a child JVM. The child serves until its standard input ends, which the operating system sees to however
 * the parent dies.
 */
final class ForkedNode implements Node {
    private static final String READY = "Serving at ";
    private static final long STOP_SECONDS = 60;

    private final Process process;
    private final String bootstrapServers;

    private ForkedNode(Process process, String bootstrapServers) {
        this.process = process;
        this.bootstrapServers = bootstrapServers;
    }

    static ForkedNode start(Map<String, String> overrides) throws IOException {
        var command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"),
                "-cp",
                System.getProperty("java.class.path"),
                ForkedNode.class.getName()));
        overrides.forEach((name, value) -> command.add(name + "=" + value));
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (BufferedReader output = process.inputReader(UTF_8)) {
            return output.lines()
                    .filter(line -> line.startsWith(READY))
                    .map(line -> new ForkedNode(process, line.substring(READY.length())))
                    .findFirst()
                    .orElseThrow(
                            () -> new IOException("The broker's process ended before it served. Its log says why."));
        }
    }

    /** The child's entry point. Each argument is a broker setting, as {@code name=value}. */
    public static void main(String[] arguments) throws IOException {
        var overrides = new HashMap<String, String>();
        for (String argument : arguments) {
            String[] setting = argument.split("=", 2);
            overrides.put(setting[0], setting[1]);
        }
        // A signal that arrives during start-up waits for the node, so that its files are still removed.
        var started = new CompletableFuture<Node>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> started.join().stop()));
        try {
            started.complete(EmbeddedNode.start(overrides));
        } catch (Throwable e) {
            System.err.println("The broker did not start: " + e);
            Runtime.getRuntime().halt(1);
        }
        System.out.println(READY + started.join().bootstrapServers());
        System.in.transferTo(OutputStream.nullOutputStream());
        System.exit(0);
    }

    @Override
    public String bootstrapServers() {
        return bootstrapServers;
    }

    @Override
    public void stop() {
        try {
            process.getOutputStream().close();
            process.waitFor(STOP_SECONDS, TimeUnit.SECONDS);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            process.destroyForcibly();
        }
    }
}
