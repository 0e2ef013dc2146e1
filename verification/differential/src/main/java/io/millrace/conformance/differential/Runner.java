package io.millrace.conformance.differential;

import io.millrace.conformance.differential.Comparison.Finding;
import io.millrace.conformance.scenario.Feature;
import io.millrace.conformance.scenario.Generator;
import io.millrace.conformance.scenario.Scenario;
import io.millrace.conformance.scenario.Trace;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line of the differential harness. It exits with 1 if any seed showed a difference. */
@Command(
        name = "verification/differential/run",
        description = "Runs generated scenarios on two engines and compares what they show.",
        sortOptions = false,
        showDefaultValues = true)
public final class Runner implements Callable<Integer> {
    private static final int SEEDS_LISTED = 20;
    private static final int PATIENCE_SECONDS = 120;

    enum Mode {
        ENGINES,
        ARRAYS,
        SPILL,
        RESTART
    }

    record Seeds(long from, long to) {
        static Seeds parse(String text) {
            String[] ends = text.split("\\.\\.", 2);
            long from = Long.parseLong(ends[0]);
            return new Seeds(from, ends.length == 1 ? from + 1 : Long.parseLong(ends[1]));
        }

        @Override
        public String toString() {
            return from + ".." + to;
        }
    }

    @Option(names = "--seeds", paramLabel = "FROM..TO", description = "Seeds up to but without TO, or one seed.")
    Seeds seeds = new Seeds(0, 200);

    @Option(
            names = "--features",
            description =
                    "A list such as joins,traits,-rocksdb, of the groups basic, full, traits and joins, or of: ${COMPLETION-CANDIDATES}.",
            completionCandidates = FeatureNames.class)
    String features = "full";

    @Option(
            names = "--engine-a",
            paramLabel = "CLASSPATH",
            required = true,
            showDefaultValue = CommandLine.Help.Visibility.NEVER,
            description = "The engine that is taken to be right.")
    String classPathA = "";

    @Option(
            names = "--engine-b",
            paramLabel = "CLASSPATH",
            required = true,
            showDefaultValue = CommandLine.Help.Visibility.NEVER,
            description = "The engine under test.")
    String classPathB = "";

    @Option(names = "--mode", description = "ENGINES compares A with B. The others compare B with itself.")
    Mode mode = Mode.ENGINES;

    @Option(names = "--set-b", paramLabel = "KEY=VALUE", description = "A setting for engine B.")
    Map<String, String> settingsOfB = new HashMap<>();

    @Option(names = "--ignore", split = ",", paramLabel = "KIND", description = "Any of: ${COMPLETION-CANDIDATES}.")
    Set<Trace.Kind> ignored = new HashSet<>();

    @Option(names = "--keep-going", description = "Goes on after a difference.")
    boolean keepGoing;

    @Option(
            names = "--show",
            paramLabel = "N",
            description = "Shrinks and prints the first N differences of each kind.")
    int shownPerKind = 2;

    @Option(names = "--no-shrink", description = "Prints scenarios as they were generated.")
    boolean noShrink;

    @Option(names = "--trace", description = "Prints every scenario with all that engine A showed.")
    boolean printTrace;

    @Option(names = "--coverage", description = "Prints how often each operator and option was used.")
    boolean printCoverage;

    @Option(names = "--help", usageHelp = true, description = "Prints this text.")
    boolean help;

    private final Coverage coverage = new Coverage();
    private final Map<String, List<Long>> seedsByCategory = new TreeMap<>();

    public static void main(String[] args) {
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "off");
        System.exit(new CommandLine(new Runner())
                .registerConverter(Seeds.class, Seeds::parse)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOverwrittenOptionsAllowed(true)
                .execute(args));
    }

    @Override
    public Integer call() {
        Set<Feature> selected = Feature.parse(features);
        Comparison comparison = comparison().ignoring(ignored);
        long startNanos = System.nanoTime();
        for (long seed = seeds.from(); seed < seeds.to() && (keepGoing || seedsByCategory.isEmpty()); seed++) {
            Scenario scenario = Generator.generate(seed, selected);
            if (mode != Mode.RESTART || !scenario.dependsOnUnloggedState()) {
                CompletableFuture<Void> watchdog = watch(seed, scenario);
                check(seed, scenario, comparison);
                watchdog.cancel(false);
            }
        }
        System.out.printf("%s, in %.1f s%n", coverage.summary(), (System.nanoTime() - startNanos) / 1e9);
        if (printCoverage) {
            System.out.println(coverage.details());
        }
        seedsByCategory.forEach((category, found) -> System.out.printf(
                "%5d x %s, seeds %s%n",
                found.size(), category, found.subList(0, Math.min(found.size(), SEEDS_LISTED))));
        if (seedsByCategory.isEmpty()) {
            System.out.println("No differences.");
        }
        return seedsByCategory.isEmpty() ? 0 : 1;
    }

    private Comparison comparison() {
        Engine b = load(classPathB).with(settingsOfB);
        return switch (mode) {
            case ENGINES -> Comparison.withPeer(load(classPathA), b);
            case ARRAYS -> Comparison.ofArrays(b);
            case SPILL -> Comparison.spilling(b);
            case RESTART -> Comparison.restarting(b);
        };
    }

    private static Engine load(String classPath) {
        return Engine.load(Arrays.stream(classPath.split(File.pathSeparator, -1))
                .map(Path::of)
                .toList());
    }

    /** Names the seed on which an engine hangs. */
    private static CompletableFuture<Void> watch(long seed, Scenario scenario) {
        return CompletableFuture.runAsync(
                () -> System.out.printf("Seed %d is still running after %d s:%n%s", seed, PATIENCE_SECONDS, scenario),
                CompletableFuture.delayedExecutor(PATIENCE_SECONDS, TimeUnit.SECONDS));
    }

    private void check(long seed, Scenario scenario, Comparison comparison) {
        Trace trace = comparison.a().apply(scenario);
        coverage.add(scenario, trace);
        if (printTrace) {
            print(seed, scenario, trace);
        }
        Optional<Finding> finding = comparison.check(scenario, trace);
        if (finding.isPresent()) {
            List<Long> alike =
                    seedsByCategory.computeIfAbsent(finding.get().difference().category(), unused -> new ArrayList<>());
            alike.add(seed);
            if (alike.size() <= shownPerKind) {
                System.out.printf(
                        "Seed %d with features %s:%n%s%n",
                        seed, features, noShrink ? finding.get() : comparison.shrink(finding.get()));
            }
        }
    }

    private static void print(long seed, Scenario scenario, Trace trace) {
        System.out.printf("Seed %d:%n%s", seed, scenario);
        for (Trace.Stage stage : trace.stages()) {
            stage.lines()
                    .forEach((channel, lines) -> lines.forEach(line -> System.out.printf(
                            "  %s, %s %s: %s%n", stage.label(), channel.kind(), channel.name(), line)));
        }
        if (trace.stackTrace() != null) {
            System.out.print(trace.stackTrace());
        }
    }

    static final class FeatureNames implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Arrays.stream(Feature.values()).map(Feature::name).iterator();
        }
    }
}
