package io.millrace.bench;

import static java.util.stream.Collectors.joining;

import io.millrace.bench.data.Shape;
import io.millrace.bench.workload.Workload;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that change what is measured. Only runs under the same conditions are compared. */
@Command
final class Conditions {
    @Option(names = "--partitions", paramLabel = "N", description = "Of each topic (default: ${DEFAULT-VALUE}).")
    int partitions = Cluster.PARTITIONS;

    @Option(names = "--keys", paramLabel = "N", description = "Keys to draw from (usually ${DEFAULT-VALUE}).")
    int keys = Shape.USUAL.keys();

    @Option(
            names = "--skew",
            paramLabel = "N",
            description = "1 draws keys evenly, and more favours the first ones (usually ${DEFAULT-VALUE}).")
    int skew = Shape.USUAL.skew();

    @Option(names = "--value-bytes", paramLabel = "N", description = "The size of a value (usually ${DEFAULT-VALUE}).")
    int valueBytes = Shape.USUAL.valueBytes();

    @Option(names = "--heap", paramLabel = "SIZE", description = "Of each measured JVM (usually ${DEFAULT-VALUE}).")
    String heap = "4g";

    @Option(
            names = "--state-mb",
            paramLabel = "N",
            description = "Holds Millrace and the peers to this much memory for state: half heap, half RocksDB.")
    @Nullable
    Integer stateMegabytes;

    @Option(
            names = "--threads",
            paramLabel = "N",
            description = "Of each instance of Millrace or the peer (default: 1).")
    int threads = 1;

    @Option(
            names = "--instances",
            paramLabel = "N",
            description = "Of Millrace or the peer, all in one JVM (default: 1).")
    int instances = 1;

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec spec;

    Shape shape(Workload workload) {
        Shape own = workload.shape();
        return new Shape(
                isGiven("--keys") ? keys : own.keys(),
                isGiven("--skew") ? skew : own.skew(),
                isGiven("--value-bytes") ? valueBytes : own.valueBytes());
    }

    String heap(Workload workload) {
        return isGiven("--heap") ? heap : workload.heap();
    }

    Job job(Workload workload, int records, Engine engine, String id, Cluster cluster, Path directory) {
        return new Job(
                workload.name(),
                records,
                engine,
                id,
                cluster.bootstrapServers(),
                directory,
                stateMegabytes,
                threads,
                instances);
    }

    private boolean isGiven(String option) {
        return !spec.findOption(option).stringValues().isEmpty();
    }

    void check() {
        if (partitions < 1
                || threads < 1
                || instances < 1
                || keys < 1
                || skew < 1
                || (stateMegabytes != null && stateMegabytes < 1)) {
            throw new BenchException(
                    "--partitions, --threads, --instances, --keys, --skew and --state-mb must be at least 1.");
        }
        if (valueBytes < 50 || valueBytes > 1_000_000) {
            throw new BenchException("--value-bytes must be from 50 to 1000000.");
        }
    }

    /** The options that were given, in a fixed order, each after a space. */
    String describe() {
        return spec.options().stream()
                .filter(option -> !option.stringValues().isEmpty())
                .map(option ->
                        " " + option.longestName() + " " + option.stringValues().get(0))
                .collect(joining());
    }
}
