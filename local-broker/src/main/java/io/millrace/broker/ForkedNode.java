package io.millrace.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A broker in a child JVM. The child serves until its standard input ends, which the operating system sees to however
 * the parent dies.
 */
final class ForkedNode implements Node, BrokerProcess {
    /** The {@code target} directory of this module, if the broker cannot use the class path of this JVM. */
    static final @Nullable String HOME = System.getProperty("local.broker.home");

    private static final String READY = "Serving at ";
    private static final String RESUME = "--resume";
    private static final long STOP_SECONDS = 60;

    private record Child(Process process, String bootstrapServers, Path directory) {}

    private final List<String> jvmOptions;
    private volatile Child child;
    private boolean stopped;
    private boolean paused;

    private ForkedNode(List<String> jvmOptions, Child child) {
        this.jvmOptions = jvmOptions;
        this.child = child;
    }

    static ForkedNode start(Map<String, String> overrides, List<String> jvmOptions) {
        var arguments = new ArrayList<String>();
        overrides.forEach((name, value) -> arguments.add(name + "=" + value));
        return new ForkedNode(jvmOptions, launch(jvmOptions, arguments));
    }

    @Override
    public ProcessHandle handle() {
        return child.process().toHandle();
    }

    @Override
    public synchronized void kill() {
        child.process().destroyForcibly().onExit().join();
        paused = false;
    }

    @Override
    public synchronized void restart() {
        if (stopped || child.process().isAlive()) {
            throw new IllegalStateException(stopped ? "The broker is closed." : "The broker has not been killed.");
        }
        child = launch(jvmOptions, List.of(RESUME, child.directory().toString(), child.bootstrapServers()));
    }

    @Override
    public synchronized void pause() {
        signal("STOP");
        paused = true;
    }

    @Override
    public synchronized void resume() {
        signal("CONT");
        paused = false;
    }

    private void signal(String name) {
        // The id of a process that has ended may be another's by now.
        if (!child.process().isAlive()) {
            throw new IllegalStateException("The broker's process has ended.");
        }
        try {
            Process kill = new ProcessBuilder(
                            "kill", "-" + name, Long.toString(child.process().pid()))
                    .redirectErrorStream(true)
                    .start();
            String output = new String(kill.getInputStream().readAllBytes(), UTF_8);
            if (kill.onExit().join().exitValue() != 0) {
                throw new IOException("Cannot send SIG" + name + " to the broker: " + output);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Child launch(List<String> jvmOptions, List<String> arguments) {
        try {
            return awaitChild(jvmOptions, arguments);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Child awaitChild(List<String> jvmOptions, List<String> arguments) throws IOException {
        var options = new ArrayList<>(
                List.of("-Xmx1g", "-XX:+UseSerialGC", "-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir")));
        options.addAll(jvmOptions);
        Process process = Jvm.command(options, classPath(), ForkedNode.class, arguments)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (BufferedReader output = process.inputReader(UTF_8)) {
            return output.lines()
                    .filter(line -> line.startsWith(READY))
                    .map(line -> line.substring(READY.length()).split(" ", 2))
                    .map(fields -> new Child(process, fields[0], Path.of(fields[1])))
                    .findFirst()
                    .orElseThrow(
                            () -> new IOException("The broker's process ended before it served. Its log says why."));
        }
    }

    private static String classPath() throws IOException {
        return HOME == null
                ? System.getProperty("java.class.path")
                : Path.of(HOME, "classes") + File.pathSeparator + Files.readString(Path.of(HOME, "broker.classpath"));
    }

    /**
     * The child's entry point. The arguments are broker settings, as {@code name=value}, or else {@code --resume} with a
     * killed node's directory and address.
     */
    public static void main(String[] arguments) throws IOException {
        // A signal that arrives during start-up waits for the node, so that its files are still removed.
        var started = new CompletableFuture<EmbeddedNode>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> started.join().stop()));
        try {
            started.complete(serve(arguments));
        } catch (Throwable e) {
            System.err.println("The broker did not start: " + e);
            Runtime.getRuntime().halt(1);
        }
        System.out.println(
                READY + started.join().bootstrapServers() + " " + started.join().directory());
        System.in.transferTo(OutputStream.nullOutputStream());
        System.exit(0);
    }

    private static EmbeddedNode serve(String[] arguments) throws IOException {
        if (arguments.length > 0 && arguments[0].equals(RESUME)) {
            return EmbeddedNode.resume(Path.of(arguments[1]), arguments[2]);
        }
        var overrides = new HashMap<String, String>();
        for (String argument : arguments) {
            String[] setting = argument.split("=", 2);
            overrides.put(setting[0], setting[1]);
        }
        return EmbeddedNode.start(overrides);
    }

    @Override
    public String bootstrapServers() {
        return child.bootstrapServers();
    }

    @Override
    public Path directory() {
        return child.directory();
    }

    @Override
    public synchronized void stop() {
        stopped = true;
        Process process = child.process();
        try {
            process.getOutputStream().close();
            if (!paused) {
                process.waitFor(STOP_SECONDS, TimeUnit.SECONDS);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            process.destroyForcibly().onExit().join();
            // A child that was killed has left its files.
            new TemporaryDirectory(child.directory()).close();
        }
    }
}
