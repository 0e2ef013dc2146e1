package io.millrace.runtime.topics;

import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.ClusterAdmin.TopicSettings;
import io.millrace.kafka.Futures;
import io.millrace.runtime.topics.FormerSettings.Former;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Raises a changelog's retention or compaction lag, and puts it back. It goes by what the cluster holds, so any instance
 * can go on where another stopped. Its calls wait for the cluster. A refusal is logged once and changes nothing.
 */
final class HistorySettings {
    private static final Logger LOG = LoggerFactory.getLogger(HistorySettings.class);

    private final ClusterAdmin admin;
    private final FormerSettings formers;
    private final Set<String> notRaised = ConcurrentHashMap.newKeySet();
    private final Set<String> notLowered = ConcurrentHashMap.newKeySet();

    HistorySettings(ClusterAdmin admin, FormerSettings formers) {
        this.admin = admin;
        this.formers = formers;
    }

    /**
     * Makes the topic keep the rows of a store that is so far behind the wall clock.
     *
     * @return how long it keeps records now, or empty if it was refused
     */
    Optional<Long> raise(TimedChangelog log, long behindMs) {
        TopicSettings settings = settingsOf(log);
        if (RaisedValue.covers(log.keptMs(settings), log.history(), behindMs)) {
            return Optional.of(log.keptMs(settings));
        }
        String setting = log.history().setting();
        long foundMs = log.valueMs(settings);
        Former former = new Former(foundMs, settings.inherited().contains(setting));
        Optional<RaisedValue> raised = RaisedValue.of(foundMs);
        RaisedValue kind = raised.orElse(former.equals(usual(log)) ? RaisedValue.FROM_USUAL : RaisedValue.FROM_NOTED);
        long wantedMs = kind.covering(log.history(), behindMs);
        Optional<String> refusal = !settings.values().containsKey(setting)
                ? Optional.of("The application cannot read the topic's settings.")
                : refusalOf(() -> {
                    if (raised.isEmpty() && kind == RaisedValue.FROM_NOTED) {
                        formers.note(log.topic(), former);
                    }
                    change(log, foundMs, wantedMs, /* inherited= */ false, "while old data is replayed");
                });
        if (refusal.isEmpty()) {
            return Optional.of(log.keptMs(settingsOf(log)));
        }
        warnNotRaised(log, wantedMs, refusal.get());
        return Optional.empty();
    }

    /**
     * Brings a raised value to what the slowest task needs, which in the end is the former one.
     *
     * @param foundMs the value in force
     */
    void follow(TimedChangelog log, long foundMs, RaisedValue kind, ReplayProgress.Need need) {
        refusalOf(() -> {
                    Former former = kind == RaisedValue.FROM_USUAL ? usual(log) : noted(log);
                    if (RaisedValue.covers(former.valueMs(), log.history(), need.behindMs())) {
                        change(log, foundMs, former.valueMs(), former.inherited(), "as no old data is replayed");
                        return;
                    }
                    long wantedMs = kind.covering(log.history(), need.behindMs());
                    Runnable adjust =
                            () -> change(log, foundMs, wantedMs, /* inherited= */ false, "while old data is replayed");
                    // A value of the first release must get the mark now, or it would later pass for an operator's.
                    if (wantedMs < foundMs || RaisedValue.of(foundMs).isEmpty()) {
                        adjust.run();
                    } else if (wantedMs > foundMs && need.mayGrow()) {
                        refusalOf(adjust).ifPresent(cause -> warnNotRaised(log, wantedMs, cause));
                    }
                })
                .ifPresent(cause -> warnNotLowered(log, cause));
    }

    private void warnNotRaised(TimedChangelog log, long wantedMs, String cause) {
        if (notRaised.add(log.topic())) {
            LOG.warn(
                    "Old data is written to {}, whose {} cannot be raised, so a restore can miss rows that the store {} still"
                            + " needs. Set it to {} until the application has caught up, or give the application DescribeConfigs"
                            + " and AlterConfigs on the topic and a policy that allows that value. Cause: {}",
                    log.topic(),
                    log.history().setting(),
                    log.store(),
                    // Without the mark, since the value is then the operator's.
                    wantedMs - wantedMs % RaisedValue.DAY_MS,
                    cause);
        }
    }

    void warnNotLowered(TimedChangelog log, String cause) {
        if (notLowered.add(log.topic())) {
            LOG.warn(
                    "{} may keep more than it needs, because its {} cannot be put back. Once no old data is replayed, set it"
                            + " yourself. The usual value is {}. Cause: {}",
                    log.topic(),
                    log.history().setting(),
                    log.history().usualMs(),
                    cause);
        }
    }

    private static Former usual(TimedChangelog log) {
        return new Former(log.history().usualMs(), /* inherited= */ false);
    }

    // The usual value in its place could delete what the operator meant to keep.
    private Former noted(TimedChangelog log) {
        return formers.read(log.topic())
                .orElseThrow(() -> new IllegalStateException(formers.topic() + " has lost the former value."));
    }

    /** Kafka cannot compare and set. Looking again just before leaves one round trip in which another's change is lost. */
    private void change(TimedChangelog log, long fromMs, long toMs, boolean inherited, String reason) {
        if (log.valueMs(settingsOf(log)) != fromMs) {
            return;
        }
        String setting = log.history().setting();
        Futures.await(
                inherited
                        ? admin.inherit(setting, log.topic())
                        : admin.configure(setting, Map.of(log.topic(), Long.toString(toMs))));
        LOG.info(
                "Changed {} of topic {} from {} to {}, {}.",
                setting,
                log.topic(),
                fromMs,
                inherited ? "the brokers' default" : toMs,
                reason);
        Visibility.await(() -> log.valueMs(settingsOf(log)) != fromMs);
    }

    private TopicSettings settingsOf(TimedChangelog log) {
        return Futures.await(admin.settings(List.of(log.topic()))).getOrDefault(log.topic(), TopicSettings.HIDDEN);
    }

    private static Optional<String> refusalOf(Runnable step) {
        try {
            step.run();
            return Optional.empty();
        } catch (RetriableException | InterruptException e) {
            throw e;
        } catch (RuntimeException e) {
            return Optional.of(e.toString());
        }
    }
}
