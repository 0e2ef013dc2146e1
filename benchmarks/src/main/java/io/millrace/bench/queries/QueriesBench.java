package io.millrace.bench.queries;

import io.millrace.bench.BenchException;
import io.millrace.bench.HelpOption;
import io.millrace.broker.LocalBroker;
import io.millrace.broker.TemporaryDirectory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.function.ToDoubleFunction;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The command line of {@code ./bench queries}. */
@Command(
        name = "./bench queries",
        sortOptions = false,
        description =
                "Measures the console's local and forwarded key queries over HTTP, and what 1,000 queries a second"
                        + " cost the processing. Checks the answers.")
public final class QueriesBench implements Callable<Integer> {
    private static final int PARTITIONS = 4;
    private static final int KEYS = 10_000;
    private static final int CONNECTIONS = 4;
    private static final int QUERIES_PER_SECOND = 1_000;
    private static final int MAX_SETTLING_SECONDS = 120;

    @Option(
            names = "--seconds",
            paramLabel = "N",
            description = "The length of each measurement of queries (default: ${DEFAULT-VALUE}).")
    int seconds = 5;

    @Option(
            names = "--records",
            paramLabel = "N",
            description = "The backlog that is processed (default: ${DEFAULT-VALUE}).")
    int records = 10_000_000;

    @Option(
            names = "--runs",
            paramLabel = "N",
            description = "Runs with queries, and as many without (default: ${DEFAULT-VALUE}).")
    int runs = 3;

    @Option(names = "--page", description = "Measures only what an open page costs the processing, sampling included.")
    boolean page;

    @Mixin
    HelpOption help = new HelpOption();

    private final CommandLine commandLine = new CommandLine(this);

    public static void main(String[] arguments) {
        System.exit(new QueriesBench().commandLine.execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (seconds < 1 || runs < 1 || records < KEYS) {
            throw new ParameterException(
                    commandLine, "--seconds and --runs must be at least 1, and --records at least " + KEYS + ".");
        }
        System.out.printf(
                "Java %s on %d cores, shared by the broker, the instances and the client; %d partitions, %,d keys%n%n",
                Runtime.version(), Runtime.getRuntime().availableProcessors(), PARTITIONS, KEYS);
        try (LocalBroker broker = LocalBroker.fork();
                TemporaryDirectory state = TemporaryDirectory.create("queries");
                Queried first =
                        new Queried(broker.bootstrapServers(), state.path().resolve("first"))) {
            load(broker, "small", KEYS * 3 / 2);
            load(broker, "backlog", records);
            if (!page) {
                try (Queried second =
                        new Queried(broker.bootstrapServers(), state.path().resolve("second"))) {
                    measureQueries(first, second);
                }
            }
            measureProcessing(first);
        }
        System.out.printf("%nNo answer was wrong.%n");
        return CommandLine.ExitCode.OK;
    }

    private static void load(LocalBroker broker, String topic, int records) {
        broker.createTopic(topic, PARTITIONS);
        Map<String, Object> settings =
                Map.of("bootstrap.servers", broker.bootstrapServers(), "batch.size", 128 << 10, "linger.ms", 50);
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            for (int record = 0; record < records; record++) {
                var unused = producer.send(new ProducerRecord<>(topic, Client.name(record % KEYS), "1"));
            }
        }
        if (broker.topics().endOffsets(List.of(topic)).values().stream()
                        .mapToLong(Long::longValue)
                        .sum()
                != records) {
            throw new BenchException("The broker did not take all input. Check that the temporary directory has room.");
        }
    }

    private static long finalCount(int key, int records) {
        return (long) records / KEYS + (key < records % KEYS ? 1 : 0);
    }

    private void measureQueries(Queried first, Queried second) throws IOException, InterruptedException {
        Client client = new Client(first.start("pair", "small"));
        second.start("pair", "small");
        first.process(0);
        second.process(0);
        for (int waited = 0; !isSharedAndComplete(client); waited++) {
            if (waited == MAX_SETTLING_SECONDS) {
                throw new BenchException("The two instances did not come to share the right counts.");
            }
            TimeUnit.SECONDS.sleep(1);
        }
        List<Integer> local = new ArrayList<>();
        List<Integer> forwarded = new ArrayList<>();
        client.all().forEach(entry -> (entry.local() ? local : forwarded).add(entry.key()));
        // For the compilers of all three JVMs.
        measure(client, forwarded, CONNECTIONS, 4 * seconds);
        measure(client, local, CONNECTIONS, seconds);
        System.out.printf("%-10s %11s %11s %10s %10s%n", "key", "connections", "queries/s", "median ms", "p99 ms");
        for (int connections : List.of(1, CONNECTIONS)) {
            print("local", connections, measure(client, local, connections, seconds));
            print("forwarded", connections, measure(client, forwarded, connections, seconds));
        }
        first.stop();
        second.stop();
    }

    private static boolean isSharedAndComplete(Client client) {
        List<String> owners = client.get("range?limit=1&timeoutMs=60000").findValuesAsText("instance");
        return Collections.frequency(owners, client.address()) == PARTITIONS / 2 && isComplete(client, KEYS * 3 / 2);
    }

    private static boolean isComplete(Client client, int records) {
        List<Client.Entry> entries = client.all();
        return entries.size() == KEYS
                && entries.stream().allMatch(entry -> entry.count() == finalCount(entry.key(), records));
    }

    private static Load.Figures measure(Client client, List<Integer> keys, int connections, int seconds)
            throws InterruptedException {
        Load load = new Load(connections, 0, number -> {
            int key = keys.get(number % keys.size());
            require(client.count(key) == finalCount(key, KEYS * 3 / 2));
        });
        TimeUnit.SECONDS.sleep(seconds);
        return load.stop();
    }

    private static void print(String kind, int connections, Load.Figures figures) {
        System.out.printf(
                "%-10s %11d %,11.0f %10.2f %10.2f%n",
                kind, connections, figures.perSecond(), figures.median(), figures.p99());
    }

    private void measureProcessing(Queried jvm) throws IOException {
        System.out.printf("%nOne instance counts %,d records:%n", records);
        processBacklog(jvm, "warm-up", true);
        List<Queried.Work> without = new ArrayList<>();
        List<Queried.Work> with = new ArrayList<>();
        for (int run = 1; run <= runs; run++) {
            without.add(processBacklog(jvm, "quiet-" + run, false));
            with.add(processBacklog(jvm, "queried-" + run, true));
        }
        System.out.printf(
                "%nBy the medians, %s the rate of processing by %+.1f%%, and the instance's processor time by %+.1f%%.%n",
                page ? "the page changes" : "the queries change",
                100 * (median(without, Queried.Work::nanos) / median(with, Queried.Work::nanos) - 1),
                100 * (median(with, Queried.Work::cpuNanos) / median(without, Queried.Work::cpuNanos) - 1));
    }

    private Queried.Work processBacklog(Queried jvm, String name, boolean queried) throws IOException {
        Client client = new Client(jvm.start(name, "backlog"));
        // Answered once all tasks run.
        client.get("range?timeoutMs=60000");
        IntConsumer query = number -> require(client.count(number % KEYS) <= finalCount(number % KEYS, records));
        Load load = page
                ? new Load(queried ? 1 : 0, 1, number -> client.status())
                : new Load(queried ? CONNECTIONS : 0, QUERIES_PER_SECOND, query);
        Queried.Work work = jvm.process(records);
        System.out.printf(
                "  %-10s %,10.0f records/s %6.2f s of processor time",
                name, records * 1e9 / work.nanos(), work.cpuNanos() / 1e9);
        if (queried) {
            Load.Figures figures = load.stop();
            System.out.printf(
                    "; %,.0f queries/s, median %.2f ms, p99 %.2f ms",
                    figures.perSecond(), figures.median(), figures.p99());
        }
        System.out.println();
        require(isComplete(client, records));
        jvm.stop();
        return work;
    }

    private static double median(List<Queried.Work> runs, ToDoubleFunction<Queried.Work> figure) {
        double[] sorted = runs.stream().mapToDouble(figure).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    private static void require(boolean right) {
        if (!right) {
            throw new BenchException("A query had a wrong answer.");
        }
    }
}
