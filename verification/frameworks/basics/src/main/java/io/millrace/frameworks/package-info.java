/** What the tests of all frameworks share: a broker, an application, and the check that Millrace is the engine. */
package io.millrace.frameworks;
