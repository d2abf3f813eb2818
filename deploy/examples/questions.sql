-- What is open now, for certain?
SELECT site, switch, since FROM switch_state WHERE position = 'open' AND quality = 'good' ORDER BY site, switch;

-- What can nobody vouch for, and why?
SELECT site, reason, count(*) AS switches FROM switch_state WHERE quality = 'invalid'
GROUP BY site, reason ORDER BY site, reason;

-- Which sites are silent, or have holes in their history?
SELECT site, reason, heard_at, missing_events, lost_events FROM site_state
WHERE NOT online OR missing_events > 0 OR lost_events > 0 ORDER BY site;

-- What did one switch do last?
SELECT time, previous, position, while_unobserved FROM switch_changes
WHERE site = 'north-yard' AND switch = '021' ORDER BY number DESC LIMIT 10;

-- Which switches have been operated most this year?
SELECT site, switch, count(*) AS operations FROM switch_changes
WHERE previous IS NOT NULL AND position IN ('open', 'closed') AND time >= '2027-01-01T00:00:00.000Z'
GROUP BY site, switch ORDER BY operations DESC LIMIT 20;

-- Which urgent alarms has nobody seen?
SELECT site, alarm, subject, raised_at, detail FROM alarms
WHERE priority = 'high' AND NOT acknowledged AND shelved_until IS NULL ORDER BY raised_at;

-- Which confirmations failed?
SELECT site, time, payload ->> 'subject' AS switch, payload ->> 'expected' AS expected, payload ->> 'outcome' AS outcome
FROM events WHERE kind = 'confirmation' AND payload ->> 'outcome' <> 'confirmed' ORDER BY number DESC LIMIT 20;
