package io.millrace.simulation;

import io.millrace.plan.Plan;
import io.millrace.simulation.cluster.FakeCluster;
import io.millrace.simulation.cluster.Features;
import io.millrace.simulation.cluster.Timeline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.Plans;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyConfig;

/** What the processes of one run have in common. */
final class World implements AutoCloseable {
    private static final Path MEMORY_DISK = Path.of("/dev/shm");

    /** A version and a partition's time, in Base64. */
    private static final int LEAST_METADATA_CHARS = 12;

    final Timeline time;
    final Setup setup;
    final Seams seams;
    final FakeCluster cluster;
    final StreamsConfig config;
    final Plan plan;
    final List<String> inputTopics;
    /** The input topics that are not internal. */
    final List<String> sources;

    final Oracle oracle;
    /** How often each thing happened that a run is meant to bring about. */
    final Map<String, Integer> tally = new TreeMap<>();

    private final Path root;
    /** One in how many fetches brings something of a partition. */
    private final Map<TopicPartition, Integer> slowness = new HashMap<>();

    /** The name of the thread whose step is on top of the stack. */
    String currentThread = "";

    private int directories;
    private boolean calm;
    private String failure;

    World(Timeline time, Setup setup, Seams seams) {
        this.time = time;
        this.setup = setup;
        this.seams = seams;
        this.cluster = new FakeCluster(time);
        Map<String, Object> settings = setup.allSettings();
        settings.put(SlowRecords.SETTING, this);
        this.config = new StreamsConfig(settings, false) {};
        StreamsBuilder builder = new StreamsBuilder(new TopologyConfig(config));
        List<Expectation> expectations = setup.script().build(builder);
        Properties optimization = new Properties();
        optimization.putAll(setup.settings());
        this.plan = Plans.of(builder.build(optimization), config);
        this.inputTopics = plan.whole().namedTopics().stream().sorted().toList();
        this.sources =
                inputTopics.stream().filter(topic -> !plan.isInternal(topic)).toList();
        this.oracle = new Oracle(this, expectations);
        cluster.watch(oracle);
        setup.faults().stream().filter(Fault::isLack).forEach(this::count);
        cluster.offer(new Features(
                setup.hasTransactions()
                        ? Features.Transactions.OFFERED
                        : time.oneIn(2) ? Features.Transactions.FORBIDDEN : Features.Transactions.NO_COORDINATOR,
                !setup.has(Fault.NO_TOPIC_IDS),
                setup.has(Fault.NO_CHECKPOINT_TOPIC) ? plan.checkpointTopic() : "",
                setup.has(Fault.SMALL_METADATA) ? LEAST_METADATA_CHARS : Features.ALL.maxMetadataChars()));
        try {
            this.root = Files.createTempDirectory(
                    Files.isWritable(MEMORY_DISK) ? MEMORY_DISK : Path.of(System.getProperty("java.io.tmpdir")),
                    "millrace-simulation");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** It is made only if a store needs it. */
    Path newDirectory() {
        return root.resolve(Integer.toString(++directories));
    }

    boolean strikes(Fault fault, int oneIn) {
        return !calm && setup.has(fault) && time.oneIn(oneIn);
    }

    void slowSomePartitions() {
        for (String topic : inputTopics) {
            for (int partition = 0; partition < setup.partitions(); partition++) {
                if (time.oneIn(4)) {
                    slowness.put(new TopicPartition(topic, partition), time.oneOf(List.of(4, 16, 64)));
                }
            }
        }
    }

    boolean delays(TopicPartition partition) {
        return !calm && slowness.containsKey(partition) && !time.oneIn(slowness.get(partition));
    }

    boolean isCalm() {
        return calm;
    }

    void calmDown() {
        time.note("", "the faults stop");
        calm = true;
    }

    void count(Object what) {
        count(what, 1);
    }

    void count(Object what, int times) {
        tally.merge(what.toString(), times, Integer::sum);
    }

    /** Ends the run. It does not throw, since the engine might catch that. */
    void fail(String why) {
        if (!time.isStopped()) {
            failure = why;
            time.note("FAILED", "%s", why);
            time.stop();
        }
    }

    Optional<String> failure() {
        return Optional.ofNullable(failure);
    }

    @Override
    public void close() {
        List<Path> files = Disk.filesOf(root);
        try {
            for (int i = files.size() - 1; i >= 0; i--) {
                Files.delete(files.get(i));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
