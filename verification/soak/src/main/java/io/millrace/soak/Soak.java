package io.millrace.soak;

import io.millrace.broker.BrokerProcess;
import io.millrace.broker.TemporaryDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;

/** Takes the application through a plan of faults, and audits its output and its changelogs. */
final class Soak {
    private static final Duration RECOVER_WITHIN = Duration.ofMinutes(2);
    private static final int VIOLATIONS_SHOWN = 10;

    /**
     * @param staleRows the rows whose last record in the output repeats an earlier update
     * @param stops the processes that ended with an error about their disk, and were restarted
     */
    record Outcome(int events, int updates, int staleRows, int stops) {
        int repeatedUpdates() {
            return updates - 2 * events;
        }
    }

    private final Site site;
    private final Traffic traffic;
    private final Guarantee guarantee;

    private Soak(Site site, Traffic traffic, Guarantee guarantee) {
        this.site = site;
        this.traffic = traffic;
        this.guarantee = guarantee;
    }

    /** @throws SoakFailure if the application broke a promise */
    static Outcome run(Guarantee guarantee, int brokers, long seed, List<Fault> plan, Path logs)
            throws IOException, InterruptedException {
        try (var site = new Site(guarantee, brokers, logs)) {
            site.start();
            try (var traffic = new Traffic(site.broker.bootstrapServers(), seed)) {
                var soak = new Soak(site, traffic, guarantee);
                soak.endure(plan);
                return soak.finish();
            } catch (SoakFailure e) {
                site.broker.copyFilesTo(logs.resolve("broker"));
                throw e;
            }
        }
    }

    private void endure(List<Fault> plan) throws IOException, InterruptedException {
        awaitRecovery();
        int number = 0;
        for (Fault fault : plan) {
            long startNanos = System.nanoTime();
            System.out.printf(
                    "%tT %3d at event %,7d: %s", System.currentTimeMillis(), ++number, traffic.sent(), fault.kind());
            var random = new Random(fault.seed());
            System.out.print(inject(fault.kind(), site.hosts.get(fault.host()), random));
            if (fault.overlapped()) {
                pass(random.nextInt(3_000), () -> false);
                System.out.println();
            } else {
                awaitRecovery();
                System.out.printf("; caught up after %.1f s%n", (System.nanoTime() - startNanos) / 1e9);
            }
        }
    }

    /** Returns, with the details, once the fault is over and the process has been started again. */
    private String inject(Fault.Kind kind, Host host, Random random) throws IOException, InterruptedException {
        String ofHost = " of " + host.name;
        return switch (kind) {
            case KILL -> ofHost + kill(host);
            case PAUSE -> ofHost + pause(host, random);
            case BROKER_RESTART -> restartBroker(drawBroker(random));
            case BROKER_PAUSE -> pauseBroker(drawBroker(random), random);
            case DELETED_STATE -> ofHost + deleteState(host, random);
            case CORRUPT_STATE -> ofHost + corruptState(host, random);
            case FULL_DISK -> ofHost + fillDisk(host);
        };
    }

    /** The cluster promises to outlive the loss of one broker, so the last one that was struck must have caught up. */
    private int drawBroker(Random random) throws IOException, InterruptedException {
        await(site.broker.topics()::areFullyReplicated, () -> "Some replicas are not in sync");
        return 1 + random.nextInt(site.broker.brokers());
    }

    private String restartBroker(int id) {
        BrokerProcess broker = site.broker.process(id);
        broker.kill();
        broker.restart();
        return " of " + id;
    }

    /** In a cluster, a short pause only delays requests, and a long one moves the broker's partitions. */
    private String pauseBroker(int id, Random random) throws IOException, InterruptedException {
        BrokerProcess broker = site.broker.process(id);
        long pauseMs = 2_000L + random.nextInt(4_000);
        broker.pause();
        pass(pauseMs, () -> false);
        broker.resume();
        return " of %d for %.1f s".formatted(id, pauseMs / 1e3);
    }

    private static String kill(Host host) throws IOException, InterruptedException {
        host.kill();
        host.start();
        return "";
    }

    private String pause(Host host, Random random) throws IOException, InterruptedException {
        await(host::hasJoined, () -> "Process %s has not joined".formatted(host.name));
        long pauseMs = ShopProcess.SESSION_TIMEOUT.toMillis() + 500 + random.nextInt(3_000);
        host.signal("STOP");
        pass(pauseMs, () -> false);
        host.signal("CONT");
        return " for %.1f s".formatted(pauseMs / 1e3);
    }

    private static String deleteState(Host host, Random random) throws IOException, InterruptedException {
        if (random.nextBoolean() || !Files.exists(host.disk)) {
            host.kill();
            new TemporaryDirectory(host.disk).close();
            host.start();
            return ", after a kill";
        }
        host.expectDiskErrors();
        // The process may add files at any time, but not to a directory that has moved.
        Path doomed = Files.move(host.disk, host.disk.resolveSibling("deleted"));
        new TemporaryDirectory(doomed).close();
        return ", while it runs";
    }

    private static String corruptState(Host host, Random random) throws IOException, InterruptedException {
        boolean killed = random.nextBoolean();
        if (killed) {
            host.kill();
        } else {
            host.close();
        }
        int files = Damage.inflict(Files.createDirectories(host.disk), random);
        host.expectDiskErrors();
        host.start();
        return ", %d files after a %s".formatted(files, killed ? "kill" : "close");
    }

    private String fillDisk(Host host) throws IOException, InterruptedException {
        await(host::hasJoined, () -> "Process %s has not joined".formatted(host.name));
        int stops = host.stops();
        host.expectDiskErrors();
        host.fillDisk();
        pass(3_000, () -> host.stops() > stops);
        if (host.stops() > stops) {
            return ", which stopped it";
        }
        // It has not needed the disk yet, but does to close.
        host.close();
        host.start();
        return ", until it had closed";
    }

    private Outcome finish() throws IOException, InterruptedException {
        traffic.finish();
        awaitRecovery();
        for (Host host : site.hosts) {
            host.close();
        }
        // A doubled update may lie behind the last one that was due.
        Map<TopicPartition, Long> ends = site.broker.topics().endOffsets(List.of(Shop.OUTPUT));
        long startNanos = System.nanoTime();
        while (!traffic.hasRead(ends)) {
            if (System.nanoTime() - startNanos > RECOVER_WITHIN.toNanos()) {
                throw new SoakFailure("A transaction is still open, although all processes have closed.");
            }
            traffic.read();
        }
        List<String> violations = Audit.violations(
                guarantee, traffic.events(), traffic.updates(), Changelogs.read(site.broker, RECOVER_WITHIN));
        if (!violations.isEmpty()) {
            throw new SoakFailure("%d rows break %s:%n%s"
                    .formatted(
                            violations.size(),
                            guarantee,
                            String.join(
                                    "\n",
                                    violations.stream().limit(VIOLATIONS_SHOWN).toList())));
        }
        return new Outcome(
                traffic.sent(),
                traffic.updates().size(),
                Audit.staleRows(traffic.updates()),
                site.hosts.stream().mapToInt(Host::stops).sum());
    }

    private void awaitRecovery() throws IOException, InterruptedException {
        await(
                () -> site.hosts.stream().allMatch(Host::hasJoined),
                () -> "Processes %s have not joined"
                        .formatted(site.hosts.stream()
                                .filter(host -> !host.hasJoined())
                                .map(host -> host.name)
                                .toList()));
        int sent = traffic.sent();
        await(
                () -> traffic.firstUnanswered() >= sent,
                () -> "Event %d lacks an update".formatted(traffic.firstUnanswered()));
    }

    private void await(BooleanSupplier done, Supplier<String> complaint) throws IOException, InterruptedException {
        if (!pass(RECOVER_WITHIN.toMillis(), done)) {
            throw new SoakFailure("%s after %d s.".formatted(complaint.get(), RECOVER_WITHIN.toSeconds()));
        }
    }

    /** Reads output and supervises the processes, for so long or until {@code done}. Returns whether it is. */
    private boolean pass(long durationMs, BooleanSupplier done) throws IOException, InterruptedException {
        long startNanos = System.nanoTime();
        while (!done.getAsBoolean()) {
            if (System.nanoTime() - startNanos >= durationMs * 1_000_000) {
                return false;
            }
            traffic.read();
            for (Host host : site.hosts) {
                host.supervise();
            }
        }
        return true;
    }
}
