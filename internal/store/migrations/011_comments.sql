-- What somebody wrote on a feedback page is kept with their satisfaction score.
ALTER TABLE feedback ADD COLUMN comment TEXT NOT NULL DEFAULT '';
