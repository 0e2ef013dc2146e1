package io.millrace.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;
import org.junit.jupiter.api.Test;

class ProducerFailuresTest {
    private static RecoverableException.Kind kindOf(RuntimeException failure) {
        return ((RecoverableException) failure).kind();
    }

    @Test
    void aStaleProducerIsReplacedHoweverTheClientWrapsThat() {
        for (Exception stale : List.of(
                new InvalidPidMappingException(""),
                new ProducerFencedException(""),
                new InvalidTxnStateException(""))) {
            for (Exception thrown : List.of(stale, new KafkaException(stale), new IllegalStateException(stale))) {
                assertThat(kindOf(ProducerFailures.ofTransaction(thrown))).isEqualTo(RecoverableException.Kind.RETRY);
                assertThat(kindOf(ProducerFailures.ofSend("t", thrown, true)))
                        .isEqualTo(RecoverableException.Kind.RETRY);
                assertThat(ProducerFailures.concernsRecord(thrown, true)).isFalse();
            }
        }
    }

    @Test
    void anExceptionThatOnlyHasTextIsUnexplained() {
        assertThat(kindOf(ProducerFailures.ofTransaction(new KafkaException("any"))))
                .isEqualTo(RecoverableException.Kind.UNEXPLAINED);
        assertThat(kindOf(ProducerFailures.ofSend("t", new KafkaException("any"), true)))
                .isEqualTo(RecoverableException.Kind.UNEXPLAINED);
    }

    @Test
    void aLackOfRightsNamesWhatIsLacking() {
        assertThat(ProducerFailures.ofTransaction(new TransactionalIdAuthorizationException("denied")))
                .isInstanceOf(TransactionsRefusedException.class);
        assertThat(ProducerFailures.ofSend("innocent", new TopicAuthorizationException(Set.of("forbidden")), true))
                .isInstanceOfSatisfying(
                        WriteRefusedException.class,
                        refusal -> assertThat(refusal.topic()).isEqualTo("forbidden"));
    }

    @Test
    void aRecordThatTimedOutIsSentAgainWithItsSealOrProcessedAgain() {
        assertThat(kindOf(ProducerFailures.ofSend("t", new TimeoutException(), true)))
                .isEqualTo(RecoverableException.Kind.RETRY);
        assertThat(kindOf(ProducerFailures.ofSend("t", new TimeoutException(), false)))
                .isEqualTo(RecoverableException.Kind.ABORTED);
    }
}
